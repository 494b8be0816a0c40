import coerce from 'semver/functions/coerce.js';
import compare from 'semver/functions/compare.js';
import type { Facts } from '../engine/facts.ts';
import { seenItems } from '../engine/source.ts';
import { nodes } from '../kubernetes/sources.ts';
import type { Switches, Versions } from './diagnosis.ts';
import { CONTROLLER_CONTAINER, isKarpenterWorkload } from './karpenter.ts';
import { karpenterDeployments, type Deployment } from './sources.ts';
import type { Trail } from './trail.ts';

/** The first release with each change. None was backported. */
export const RELEASE = {
  leaseCollector: '0.30.0',
  waitsForInstance: '1.0.0',
  raceFixes: '1.1.0',
  launchTimeout: '1.7.0',
  azureNicCollector: '0.7.2',
  kubeletLeaseFix: '1.29.0',
} as const;

export function isBefore(version: string, release: string): boolean {
  const parsed = coerce(version);
  return parsed !== null && compare(parsed, release) < 0;
}

/** Nothing for a tag that is not a release, such as a commit. */
export function versionOfImage(image: string): string | undefined {
  return releaseIn(/:([^:/]+)$/.exec(image.replace(/@.*/, ''))?.[1]);
}

export function controllerImage({ spec }: Deployment): string | undefined {
  const { containers } = spec.template.spec;
  return (containers.find(({ name }) => name === CONTROLLER_CONTAINER) ?? containers[0])?.image;
}

export function deploymentsSeen(facts: Facts): Deployment[] {
  return seenItems(facts.read(karpenterDeployments)).filter(({ metadata }) => isKarpenterWorkload(metadata));
}

/** What a release lacks, each as a sentence. Azure numbers its 0.x releases apart from the core that they embed. */
export function missingKarpenterFixes(version: string, { isAzure = false } = {}): string[] {
  const lacks = (release: string, sentence: string): string[] => (isBefore(version, release) ? [sentence] : []);
  return [
    ...lacks(
      RELEASE.raceFixes,
      'It can finalize a claim that is still launching, which leaks the instance (fixed in v1.1.0).',
    ),
    ...lacks(
      RELEASE.raceFixes,
      'It can delete a Node that has not registered, which leaks its Lease (fixed in v1.1.0).',
    ),
    ...(isAzure
      ? lacks(RELEASE.azureNicCollector, 'It never collects the NIC of a failed VM create (fixed in v0.7.2).')
      : [
          ...lacks(RELEASE.waitsForInstance, 'It drops finalizers before the instance has died (fixed in v1.0.0).'),
          ...lacks(RELEASE.leaseCollector, 'It never collects leaked Leases (added in v0.30.0).'),
        ]),
  ];
}

export function detectVersions(facts: Facts, trail: Trail): Versions {
  const karpenter = deployedVersion(facts) ?? loggedVersion(trail);
  const reported = seenItems(facts.read(nodes)).flatMap((node) => node.status.nodeInfo.kubeletVersion ?? []);
  const kubelets = [...new Set(reported)]
    .filter((version) => releaseIn(version))
    .sort((left, right) => compare(coerce(left) ?? left, coerce(right) ?? right));

  const fixes: Partial<Switches> = {};
  if (karpenter ?? trail.terminationController) {
    const isFixed = karpenter !== undefined && !isBefore(karpenter.version, RELEASE.raceFixes);
    fixes.singleWorker = fixes.registeredBeforeInitialized = fixes.deleteOnlyRegisteredNodes = isFixed;
  }
  if (kubelets[0]) fixes.kubeletLeaseFix = !isBefore(kubelets[0], RELEASE.kubeletLeaseFix);
  return { karpenter, kubelets, fixes };
}

function deployedVersion(facts: Facts): Versions['karpenter'] {
  for (const deployment of deploymentsSeen(facts)) {
    const { name, namespace = 'default', labels } = deployment.metadata;
    const tagged = versionOfImage(controllerImage(deployment) ?? '');
    const version = tagged ?? releaseIn(labels['app.kubernetes.io/version']);
    if (version)
      return { version, foundIn: `the ${tagged ? 'image' : 'version label'} of Deployment ${namespace}/${name}` };
  }
  return undefined;
}

function loggedVersion({ version: record }: Trail): Versions['karpenter'] {
  const version = releaseIn(record?.karpenterVersion);
  return record && version ? { version, foundIn: `${record.log.name}, line ${record.line}` } : undefined;
}

function releaseIn(text: string | undefined): string | undefined {
  const version = /^v?(\d{1,4}\.\d{1,4}\.\d{1,4})(?![\d.])/.exec(text ?? '')?.[1];
  // Snapshot builds are tagged 0.0.0, whatever they contain.
  return version === '0.0.0' ? undefined : coerce(version)?.version;
}
