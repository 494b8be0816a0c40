import type { LeakClues, LeakExplanation } from '../../../engine/model/leak.ts';
import type { ExportCommand, Item, Source } from '../../../engine/model/source.ts';
import type { Ec2Action, Ec2Input, Ec2Output } from '../client/ec2-commands.ts';

export const AWS_SIDE = 'aws';

export type Tags = Readonly<Record<string, string>>;

/** What every EC2 resource has, in one spelling. Each type keeps its wire fields beside these. */
export interface Ec2Resource extends Item {
  tags: Tags;
  zone?: string;
  /** Left out by a type that does not say. */
  account?: string;
  /** EC2 goes on listing some resources for a while after they have gone. */
  isGone: boolean;
  /** The service that manages it for the account, such as EKS Auto Mode. */
  managedBy?: string;
}

export interface ErrorCodes {
  notFound: string;
  inUse: readonly string[];
}

/** A list that rules read from EC2. Objects have the shape that the SDK returns and `aws ec2` prints. */
export interface Ec2List<T extends Item = Item, List extends Ec2Action = Ec2Action> extends Source<T> {
  /** An action is also its IAM permission, after `ec2:`. */
  list: {
    action: List;
    pageSize: number;
    /** Without it, a read of some ids lists all. */
    idFilter?: string;
    /** Asks for the objects under one value of the source's own key. */
    queryForKey?(key: string): Ec2Input<List>;
    /** Nothing when the reply has no such list at all, so that it is not EC2's. */
    itemsOf(reply: Ec2Output<List>): unknown[] | undefined;
  };
}

/** Everything about one type of EC2 resource that can be deleted, but its rule. */
export interface Ec2Descriptor<
  T extends Ec2Resource = Ec2Resource,
  List extends Ec2Action = Ec2Action,
  Remove extends Ec2Action = Ec2Action,
> extends Ec2List<T, List> {
  remove: {
    action: Remove;
    /** Such as `Delete volume`. */
    summary: string;
    /** Always one id: in a batch, one bad id fails the rest. */
    inputFor(id: string): Ec2Input<Remove>;
  };
  errorCodes: ErrorCodes;
  /** For `doctor`, which tries the delete with `DryRun`. */
  probe: {
    /** Selects resources that even a real delete could not harm. */
    harmless: { Name: string; Values: string[] };
    madeUpId: string;
    /** Whether these are the tags that a policy for Flotsam would be limited to. */
    isControllers(tags: Tags): boolean;
  };
  /** What follows `#` in the console's address, up to the id. */
  consolePage: string;
  exported: Required<ExportCommand>;
  explainLeak(clues: LeakClues): LeakExplanation | undefined;
}

/** Infers the item's type, and checks the calls against the SDK's. */
export function ec2Descriptor<T extends Ec2Resource, List extends Ec2Action, Remove extends Ec2Action>(
  descriptor: Omit<Ec2Descriptor<T, List, Remove>, 'side'>,
): Ec2Descriptor<T> {
  return { ...descriptor, side: AWS_SIDE };
}

/** The same for a list of which nothing is deleted. */
export function ec2List<T extends Item, List extends Ec2Action>(list: Omit<Ec2List<T, List>, 'side'>): Ec2List<T> {
  return { ...list, side: AWS_SIDE };
}

/** For a type of which EC2 hides nothing. */
export function plainDescribeCommand(plural: string): ExportCommand['command'] {
  return ({ group = 'REGION' }) => `aws ec2 describe-${plural} --region ${group} --output json`;
}

/** Without the option, EC2 hides what EKS Auto Mode manages. */
export function describeCommand(plural: string): ExportCommand['command'] {
  return ({ group = 'REGION' }) =>
    `aws ec2 describe-${plural} --include-managed-resources --region ${group} --output json`;
}
