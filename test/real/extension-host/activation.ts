// Runs inside an extension host, for scripts/bench/extension.ts.
import { flotsam, reporting } from './host.ts';

declare const MonacoPerformanceMarks: { getMarks(): { name: string; startTime: number }[] };

/** The time between the marks that VS Code sets around one step of this extension's start. */
function durationOf(step: string): number {
  const timeOf = (tense: string) => {
    const name = `code/extHost/${tense}${step}/${flotsam().id}`;
    const mark = MonacoPerformanceMarks.getMarks().find((each) => each.name === name);
    if (!mark) throw new Error(`VS Code set no mark ${name}.`);
    return mark.startTime;
  };
  return timeOf('did') - timeOf('will');
}

export async function run(): Promise<void> {
  await reporting(async () => {
    await flotsam().activate();
    return durationOf('LoadExtensionCode') + durationOf('ActivateExtension');
  });
}
