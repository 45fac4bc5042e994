/** Also in a list item or a quotation. A line of backticks that has more of them later is inline code. */
const OPENING = /^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})/;
const CLOSING = /^[\s>]*(`{3,}|~{3,})\s*$/;

/** The Markdown as a template in which each `${` of a fenced code block is text. */
export function escapeCodeBlocks(markdown: string): string {
  let fence: string | undefined;
  const lines = markdown.split('\n').map((line) => {
    if (fence === undefined) fence = OPENING.exec(line)?.[1];
    else if (CLOSING.exec(line)?.[1]?.startsWith(fence)) fence = undefined;
    else return line.replace(/(?<!\\)\$\{/g, '\\${');
    return line;
  });
  return lines.join('\n');
}
