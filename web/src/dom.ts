// Making elements. Strings only ever become text nodes, so nothing pasted can become markup.

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** An element that index.html is known to have. */
export function find<Found extends Element = HTMLElement>(
  root: ParentNode,
  selector: string,
): Found {
  const found = root.querySelector<Found>(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return found;
}

export function button(label: string, onClick: (button: HTMLButtonElement) => void): HTMLElement {
  const made = element("button", "", label);
  made.type = "button";
  made.onclick = () => onClick(made);
  return made;
}

export function saveButton(label: string, name: string, type: string, text: string): HTMLElement {
  return button(label, () => {
    const link = element("a", "");
    link.href = URL.createObjectURL(new Blob([text], { type }));
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  });
}

/** Copies the text of `shown`. Where the browser does not allow that, it selects it instead. */
export async function copy(shown: HTMLElement, pressed: HTMLElement): Promise<void> {
  pressed.dataset.label ??= pressed.textContent;
  try {
    await navigator.clipboard.writeText(shown.textContent);
    pressed.textContent = "Copied";
  } catch {
    getSelection()?.selectAllChildren(shown);
    pressed.textContent = "Selected";
  }
  setTimeout(() => pressed.replaceChildren(pressed.dataset.label ?? ""), 1500);
}
