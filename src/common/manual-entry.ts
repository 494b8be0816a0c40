/**
 * What a page of the manual says under one heading, as a page of its own, or undefined if it has no such heading.
 * Its links are written for a folder beside the page.
 */
export function manualEntry(page: { name: string; text: string }, heading: string): string | undefined {
  const sections = page.text.split(/^#+ /m).slice(1);
  const [title, entry] = [sections[0], sections.find((section) => firstLine(section) === heading)];
  if (title === undefined || entry === undefined) return undefined;
  const linked = entry.replaceAll('](#', `](${page.name}#`).replace(/]\((?!\w+:)/g, '](../');
  return `# ${linked.trimEnd()}\n\n---\n\nFrom [${firstLine(title)}](../${page.name}).\n`;
}

function firstLine(text: string): string {
  return text.split(/\r?\n/, 1)[0] ?? '';
}
