// One process of `npm run simulate`: answers each range of seeds with its totals.
import { simulate } from './totals.ts';

// Every aborted signal makes an error, whose stack would cost more than the sweep.
Error.stackTraceLimit = 0;

process.on('message', ({ firstSeed, count }: { firstSeed: number; count: number }) => {
  void simulate(firstSeed, count).then((totals) => process.send?.(totals));
});
