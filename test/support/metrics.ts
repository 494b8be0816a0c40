import { until } from '../cli/support.ts';

export type Sample = { metric: string; value: number; labels: Record<string, string> };

/** Reads Prometheus's text format. */
export function samplesIn(text: string) {
  const all = [...text.matchAll(/^(\w+)\{(.*)\} (\S+)$/gm)].map(([, metric, labels, value]): Sample => {
    const pairs = [...labels.matchAll(/(\w+)=("(?:[^"\\]|\\.)*")/g)].map(([, key, each]) => [key, JSON.parse(each)]);
    return { metric, value: Number(value), labels: Object.fromEntries(pairs) };
  });
  /** The values of `flotsam_NAME` that have these labels. */
  const of = (name: string, wanted: Record<string, string> = {}) =>
    all
      .filter(({ metric }) => metric === `flotsam_${name}`)
      .filter(({ labels }) => Object.entries(wanted).every(([key, value]) => labels[key] === value))
      .map(({ value }) => value);
  return { text, all, of };
}

export type Samples = ReturnType<typeof samplesIn>;

/** The metrics of a running `watch --metrics`, at the address that it announces. */
export async function metricsOf(output: { stderr: string }) {
  const announced = () => /http:\/\/127\.0\.0\.1:\d+(?=\/metrics)/.exec(output.stderr)?.[0];
  await until(() => announced() !== undefined);
  const origin = announced()!;
  const scrape = async () => samplesIn(await (await fetch(`${origin}/metrics`)).text());
  async function scrapeWhen(isThere: (samples: Samples) => unknown) {
    let samples: Samples;
    await until(async () => Boolean(isThere((samples = await scrape()))));
    return samples!;
  }
  return { origin, scrape, scrapeWhen };
}
