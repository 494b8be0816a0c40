/** Scripts, styles and the icon font come only from the extension's own files. Nothing else may be loaded or reached. */
export function pageHtml({ cspSource, script, styles }: Record<'cspSource' | 'script' | 'styles', string>): string {
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    ...['script', 'style', 'font'].map((kind) => `${kind}-src ${cspSource}`),
  ];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Flotsam</title>
    <link rel="stylesheet" href="${styles}">
    <script defer src="${script}"></script>
  </head>
  <body></body>
</html>`;
}
