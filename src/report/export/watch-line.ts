import { jsonText } from '../escape.ts';
import type { StepWriter } from '../next-steps.ts';
import type { WatchEvent } from '../watch-documents.ts';
import { writtenSubnets } from './subnets-sheet.ts';
import { writtenResources } from './written-resources.ts';
import { withWrittenSteps, writtenFinding } from './written-steps.ts';

/** One line of `watch -o json`. As in every document, its next steps are text. */
export function watchLine(event: WatchEvent, write: StepWriter): string {
  return `${jsonText(written(event, write))}\n`;
}

function written(event: WatchEvent, write: StepWriter): object {
  switch (event.type) {
    case 'scan':
      return { ...withWrittenSteps(event, write), subnets: event.subnets && writtenSubnets(event.subnets, write) };
    case 'verdict':
      return { ...event, resource: writtenResources([event.resource], write)[0] };
    case 'finding':
    case 'resolved':
      return { ...event, finding: writtenFinding(event.finding, write) };
    case 'gap':
      return { ...event, fix: write(event.fix) };
  }
}
