import * as z from 'zod';
import { READ_STAGE } from '../../../engine/model/source.ts';
import { listOf, optionalText, type ItemOf } from '../../kubernetes/object.ts';
import { ec2List, plainDescribeCommand } from './descriptor.ts';

const schema = z.object({
  ServiceId: z.string().min(1),
  ServiceState: optionalText,
  NetworkLoadBalancerArns: listOf(z.string()),
});

/** The PrivateLink services that the account offers. */
export const endpointServices = ec2List({
  name: 'aws-endpoint-services',
  stage: READ_STAGE.cloudOwner,
  parse(raw) {
    const service = schema.parse(raw);
    return { ...service, id: service.ServiceId };
  },
  recognises: (raw) => 'ServiceId' in raw && 'ServiceState' in raw,
  list: {
    action: 'DescribeVpcEndpointServiceConfigurations',
    pageSize: 1000,
    itemsOf: (reply) => reply.ServiceConfigurations,
  },
  exported: { command: plainDescribeCommand('vpc-endpoint-service-configurations'), listKey: 'ServiceConfigurations' },
});

export type EndpointService = ItemOf<typeof endpointServices>;
