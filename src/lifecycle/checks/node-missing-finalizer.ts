import { nextStep, withKubectl } from '../../common/next-step.ts';
import { nodeClaims, nodes } from '../../providers/kubernetes/sources.ts';
import {
  classLabelOf,
  deletedAt,
  hasFinalizer,
  hasSettledRegistered,
  TERMINATION_FINALIZER,
} from '../cluster/karpenter.ts';
import { aboutNode, conditionEvidence, type LifecycleCheck, type Observation } from '../observation.ts';

export const nodeMissingFinalizer: LifecycleCheck = (world) =>
  world.claims.flatMap((claim): Observation[] => {
    const [node, ...duplicates] = world.nodesOf(claim);
    if (!node || duplicates.length > 0 || deletedAt(node) !== undefined) return [];
    if (!hasSettledRegistered(claim, world.now)) return [];

    const { name, labels } = node.metadata;
    const classLabel = classLabelOf(claim);
    const lostLabel = classLabel && !(classLabel.key in labels) ? classLabel : undefined;
    const lacks = [
      ...(hasFinalizer(node) ? [] : [`the finalizer ${TERMINATION_FINALIZER}`]),
      ...(lostLabel ? [`the label ${lostLabel.key}`] : []),
    ].join(' and ');
    if (!lacks) return [];

    return [
      {
        code: 'node-missing-finalizer',
        severity: 'warning',
        confidence: 'proven',
        ...aboutNode(world, node),
        summary: `Node ${name} is registered but lacks ${lacks}, so deleting it would skip the drain and leave its instance running.`,
        cause: 'Something removed it after registration, which Karpenter never runs again.',
        remedy: lostLabel
          ? withKubectl(
              'Restore the label first, since Karpenter ignores a Node without it.',
              'label',
              'node',
              name,
              `${lostLabel.key}=${lostLabel.value}`,
            )
          : nextStep('Restore it.', { type: 'repair', name }),
        evidence: [
          { check: 'Node', source: nodes.name, found: `It lacks ${lacks}.` },
          conditionEvidence(nodeClaims, claim, 'Registered'),
        ],
        repair: lostLabel ? undefined : 'restore-node-finalizer',
      },
    ];
  });
