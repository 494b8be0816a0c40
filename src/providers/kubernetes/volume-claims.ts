import { READ_STAGE } from '../../engine/model/source.ts';
import { keepingAnnotations, kubeSource, optionalText, section, type ItemOf } from './object.ts';

export const volumeClaims = keepingAnnotations(
  [],
  kubeSource(
    {
      group: '',
      versions: ['v1'],
      kind: 'PersistentVolumeClaim',
      plural: 'persistentvolumeclaims',
      stage: READ_STAGE.clusterOwner,
    },
    { spec: section({ volumeName: optionalText }) },
  ),
);

export type VolumeClaim = ItemOf<typeof volumeClaims>;
