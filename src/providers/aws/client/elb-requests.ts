// What Flotsam asks of the two APIs of Elastic Load Balancing.
import * as classic from '@aws-sdk/client-elastic-load-balancing';
import * as v2 from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Page } from './pages.ts';

const PAGE_SIZE = 400;

type Send<Output> = (client: ElbClients, options: { abortSignal?: AbortSignal }) => Promise<Output>;

export interface ElbClients {
  classic: classic.ElasticLoadBalancingClient;
  v2: v2.ElasticLoadBalancingV2Client;
}

/** One request. Its action is also its IAM permission, which the two APIs share. */
export interface ElbRequest<Output> {
  api: keyof ElbClients;
  action: string;
  send: Send<Output>;
}

/** The part of a list to read: a page of all, or some by name or ARN. */
export interface Selection {
  Marker?: string;
  ids?: string[];
}

export type Listing = ElbRequest<Partial<Page>>;

const paging = ({ Marker, ids }: Selection): { Marker?: string; PageSize?: number } =>
  ids ? {} : { Marker, PageSize: PAGE_SIZE };

/** Every request that is sent. Only these commands are bundled. */
export const ELB_REQUESTS = {
  balancers: (selection: Selection): Listing => ({
    api: 'v2',
    action: 'DescribeLoadBalancers',
    send: (client, options) =>
      client.v2
        .send(new v2.DescribeLoadBalancersCommand({ ...paging(selection), LoadBalancerArns: selection.ids }), options)
        .then((reply) => ({ items: reply.LoadBalancers, next: reply.NextMarker })),
  }),
  classics: (selection: Selection): Listing => ({
    api: 'classic',
    action: 'DescribeLoadBalancers',
    send: (client, options) =>
      client.classic
        .send(
          new classic.DescribeLoadBalancersCommand({ ...paging(selection), LoadBalancerNames: selection.ids }),
          options,
        )
        .then((reply) => ({ items: reply.LoadBalancerDescriptions, next: reply.NextMarker })),
  }),
  targetGroups: (selection: Selection): Listing => ({
    api: 'v2',
    action: 'DescribeTargetGroups',
    send: (client, options) =>
      client.v2
        .send(new v2.DescribeTargetGroupsCommand({ ...paging(selection), TargetGroupArns: selection.ids }), options)
        .then((reply) => ({ items: reply.TargetGroups, next: reply.NextMarker })),
  }),
  tags: (ResourceArns: string[]): Listing => ({
    api: 'v2',
    action: 'DescribeTags',
    send: (client, options) =>
      client.v2
        .send(new v2.DescribeTagsCommand({ ResourceArns }), options)
        .then((reply) => ({ items: reply.TagDescriptions })),
  }),
  classicTags: (LoadBalancerNames: string[]): Listing => ({
    api: 'classic',
    action: 'DescribeTags',
    send: (client, options) =>
      client.classic
        .send(new classic.DescribeTagsCommand({ LoadBalancerNames }), options)
        .then((reply) => ({ items: reply.TagDescriptions })),
  }),
  health: (Id: string): Listing => ({
    api: 'v2',
    action: 'DescribeTargetHealth',
    send: (client, options) =>
      client.v2
        .send(new v2.DescribeTargetHealthCommand({ TargetGroupArn: Id }), options)
        .then(({ TargetHealthDescriptions }) => ({
          items: TargetHealthDescriptions && [{ Id, TargetHealthDescriptions }],
        })),
  }),
  classicHealth: (Id: string): Listing => ({
    api: 'classic',
    action: 'DescribeInstanceHealth',
    send: (client, options) =>
      client.classic
        .send(new classic.DescribeInstanceHealthCommand({ LoadBalancerName: Id }), options)
        .then(({ InstanceStates }) => ({ items: InstanceStates && [{ Id, InstanceStates }] })),
  }),
  attributes: (Id: string): Listing => ({
    api: 'v2',
    action: 'DescribeLoadBalancerAttributes',
    send: (client, options) =>
      client.v2
        .send(new v2.DescribeLoadBalancerAttributesCommand({ LoadBalancerArn: Id }), options)
        .then(({ Attributes }) => ({ items: Attributes && [{ Id, Attributes }] })),
  }),
  deleteBalancer: (LoadBalancerArn: string): ElbRequest<unknown> => ({
    api: 'v2',
    action: 'DeleteLoadBalancer',
    send: (client, options) => client.v2.send(new v2.DeleteLoadBalancerCommand({ LoadBalancerArn }), options),
  }),
  deleteClassic: (LoadBalancerName: string): ElbRequest<unknown> => ({
    api: 'classic',
    action: 'DeleteLoadBalancer',
    send: (client, options) =>
      client.classic.send(new classic.DeleteLoadBalancerCommand({ LoadBalancerName }), options),
  }),
  deleteTargetGroup: (TargetGroupArn: string): ElbRequest<unknown> => ({
    api: 'v2',
    action: 'DeleteTargetGroup',
    send: (client, options) => client.v2.send(new v2.DeleteTargetGroupCommand({ TargetGroupArn }), options),
  }),
};

/** As IAM names it. */
export function elbPermissionOf({ action }: { action: string }): string {
  return `elasticloadbalancing:${action}`;
}
