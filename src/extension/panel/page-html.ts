import { randomUUID } from 'node:crypto';

/** Scripts, styles and the icon font come only from the extension's own files. Nothing else may be loaded or reached. */
export function pageHtml({ cspSource, script, styles }: Record<'cspSource' | 'script' | 'styles', string>): string {
  // The toolkit tests for :focus-visible with an empty style element, which it marks with this.
  const nonce = randomUUID();
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    `script-src ${cspSource}`,
    `style-src ${cspSource} 'nonce-${nonce}'`,
    `font-src ${cspSource}`,
  ];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <meta property="csp-nonce" content="${nonce}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Flotsam</title>
    <link rel="stylesheet" href="${styles}">
    <script defer src="${script}"></script>
  </head>
  <body></body>
</html>`;
}
