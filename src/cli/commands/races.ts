import { exploreRaces } from '../../app/index.ts';
import type { Switches } from '../../lifecycle/diagnosis.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import type { OutputOptions } from '../options.ts';
import { printReport } from '../output.ts';
import { drawRaces } from '../views/races.ts';

const ALL_FIXES: Omit<Switches, 'lostStatusWrite'> = {
  singleWorker: true,
  registeredBeforeInitialized: true,
  deleteOnlyRegisteredNodes: true,
  kubeletLeaseFix: true,
};

type RacesOptions = OutputOptions & Partial<Switches> & { allFixes?: boolean };

export default function races(context: Context, options: RacesOptions): Promise<ExitCode> {
  const exploration = exploreRaces({ ...options, ...(options.allFixes && ALL_FIXES) });
  printReport(context, options, { type: 'races', data: exploration }, (page) => drawRaces(page, exploration));
  return Promise.resolve(EXIT.done);
}
