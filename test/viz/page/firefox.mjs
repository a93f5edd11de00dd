// The same tests in Debian's Firefox.
process.env.LOUPE_BROWSER = "firefox";
await import("./walkthrough.mjs");
await import("./screens.mjs");
