// One process, so that the suites share one browser.
import "./walkthrough.mjs";
import "./editor.mjs";
import "./formats.mjs";
import "./layers.mjs";
import "./model.mjs";
import "./replay.mjs";
import "./screens.mjs";
