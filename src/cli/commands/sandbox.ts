import { once } from 'node:events';
import { startSandbox } from '../../app/index.ts';
import { shellWord } from '../../common/text.ts';
import { jsonText } from '../../report/escape.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import { playIncident } from '../incident.ts';

const ASSIGNMENTS = {
  sh: (name: string, value: string) => `export ${name}=${shellWord(value)}`,
  powershell: (name: string, value: string) => `$env:${name} = '${value.replace(/['‘’]/g, '$&$&')}'`,
};

interface SandboxOptions {
  output: keyof typeof ASSIGNMENTS | 'json';
  incident?: boolean;
}

export default async function sandbox(
  { terminal, signal }: Context,
  { output, incident }: SandboxOptions,
): Promise<ExitCode> {
  terminal.status.show('Starting the sandbox');
  const running = await startSandbox({ incident });
  const { env, contexts } = running;
  const lines =
    output === 'json'
      ? [jsonText({ version: 1, env, contexts })]
      : Object.entries(env).map(([name, value]) => ASSIGNMENTS[output](name, value));
  terminal.write(`${lines.join('\n')}\n`);
  terminal.tell((page) => {
    page.text(`The sandbox is up, with the contexts ${contexts.join(', ')}.`);
    page.text('Set those variables in another terminal, and run flotsam or kubectl there. Ctrl-C stops it.');
    if (incident)
      page.text(`The incident begins when something watches ${running.incidentContext}: run flotsam watch there.`);
  });
  const stopped = signal.aborted ? Promise.resolve() : once(signal, 'abort');
  try {
    if (incident) await Promise.race([running.watched, stopped]);
    if (incident && !signal.aborted) await playIncident(terminal, running, signal);
    await stopped;
  } finally {
    await running.close();
  }
  return EXIT.done;
}
