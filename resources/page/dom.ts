// Makes elements. Strings only ever become text nodes and attribute values, so the user's text stays text.

type Attributes = Record<string, string | number>;
export type Child = Node | string | false | null | undefined;

function fill<E extends Element>(element: E, attributes: Attributes | string, children: Child[]): E {
  const named = typeof attributes === "string" ? attributes && { class: attributes } : attributes;
  for (const [name, value] of Object.entries(named)) element.setAttribute(name, String(value));
  return setChildren(element, ...children);
}

export function setChildren<E extends Element>(element: E, ...children: Child[]): E {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

/** A string in place of the attributes is the class. */
export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes | string = "",
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes | string = "",
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(label: string, action: () => void, attributes: Attributes = {}): HTMLButtonElement {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", action);
  return element;
}

/** A row of buttons of which one is pressed. */
export class Switch<Value extends string> {
  readonly element: HTMLElement;
  private buttons = new Map<Value, HTMLButtonElement>();

  constructor(
    label: string,
    private readonly choose: (value: Value) => void,
  ) {
    this.element = html("div", { class: "switch", role: "group", "aria-label": label });
  }

  show(choices: [Value, string][], chosen: Value): void {
    // The buttons stay while the choices do, so that the one just pressed keeps the focus.
    if (String(choices.map(([value]) => value)) !== String([...this.buttons.keys()])) {
      this.buttons = new Map(choices.map(([value]) => [value, button("", () => this.choose(value))]));
      setChildren(this.element, ...this.buttons.values());
    }
    for (const [value, label] of choices) {
      this.buttons.get(value)?.replaceChildren(label);
      this.buttons.get(value)?.setAttribute("aria-pressed", String(value === chosen));
    }
    this.element.hidden = choices.length < 2;
  }
}

export const withCommas = (number: number): string => number.toLocaleString("en-US");
export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
