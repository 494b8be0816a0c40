import type { Ec2Descriptor } from './descriptor.ts';
import { enis } from './eni.ts';
import { instances } from './instance.ts';
import { volumes } from './volume.ts';

export const EC2_DESCRIPTORS: readonly Ec2Descriptor[] = [instances, enis, volumes];
