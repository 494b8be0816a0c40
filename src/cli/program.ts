// Defines every command. Each handler is loaded only when its command runs, which keeps `--help` fast.

import { Command } from 'commander';
import { version } from '../../package.json';
import type { Handler, Invocation } from './context.ts';
import {
  addConnectionOptions,
  addKindOption,
  addNamespaceOption,
  addOutputOptions,
  addSelectionOptions,
  addStreamOutputOptions,
  addWideOption,
  atLeast,
  commaSeparated,
  once,
  repeated,
} from './options.ts';

type Example = [command: string, purpose: string];

interface Definition {
  /** Such as `explain <name>`. */
  usage: string;
  summary: string;
  /** Adds the command's own options. */
  own?(command: Command): unknown;
  shared: ((command: Command) => Command)[];
  examples: Example[];
  load(): Promise<{ default: Handler<never> }>;
}

const SCANNING = [addSelectionOptions, addConnectionOptions, addOutputOptions];
const CONNECTING = [addConnectionOptions, addOutputOptions];

const DEFINITIONS: Definition[] = [
  {
    usage: 'scan',
    summary: 'give every resource a verdict',
    own: (command) =>
      command
        .option('--all', 'also list what is in use or foreign')
        .option('--check', 'exit with 3 if there are orphans')
        .option('--fail-on <verdicts>', 'exit with 3 for these verdicts, such as orphan,review', commaSeparated)
        .option('--verdict <verdicts>', 'list only these verdicts', commaSeparated)
        .option('--summary', 'no rows, only totals')
        .addOption(command.createOption('--sort <order>', 'row order').choices(['verdict', 'cost']).default('verdict'))
        .option('--live-prices', "use Azure's current retail prices, not the bundled ones"),
    shared: SCANNING,
    examples: [
      ['scan --subnet nodes-a', 'what fills a subnet'],
      ['scan --sort cost', 'the most expensive leaks first'],
      ['scan --check -o markdown', 'for CI'],
      ['scan --from dumps/', 'with no credentials'],
    ],
    load: () => import('./commands/scan.ts'),
  },
  {
    usage: 'explain <name|id>',
    summary: "show a resource's evidence and likely cause",
    shared: SCANNING,
    examples: [['explain aks-batch-2cftz --demo', 'why a NIC is an orphan']],
    load: () => import('./commands/explain.ts'),
  },
  {
    usage: 'subnets',
    summary: 'show how full each subnet is, and who holds its addresses',
    own: (command) => command.option('--subnet <name>', 'only this subnet, by name, Name tag or id', once),
    shared: CONNECTING,
    examples: [
      ['subnets --demo', 'one that a leak has nearly filled'],
      ['subnets --subnet nodes-a -o json', 'for a script'],
    ],
    load: () => import('./commands/subnets.ts'),
  },
  {
    usage: 'sweep',
    summary: 'plan, confirm, re-check and delete orphans',
    own: (command) =>
      addWriteOptions(command)
        .option('--save <file>', 'keep the plan', once)
        .option('--plan <file>', 'apply a saved plan; it can shrink, never grow', once)
        .option('--digest <hex>', 'refuse the plan unless it is the one that was reviewed', once)
        .option('--all-kinds', 'let --yes also sweep the kinds that later releases add')
        .option('--wait', 'wait out graces and reservations')
        .option('--every <duration>', 'plan and sweep again until interrupted, such as 5m', once),
    shared: SCANNING,
    examples: [
      ['sweep --kind azure-nic', 'asks before it deletes'],
      ['sweep --dry-run --save plan.json', 'a plan to review'],
      ['sweep --plan plan.json --yes', 'that plan and no more'],
      ['sweep --every 5m --yes', 'as a collector'],
    ],
    load: () => import('./commands/sweep.ts'),
  },
  {
    usage: 'delete <name|id...>',
    summary: 're-check and delete the named resources',
    own: (command) =>
      addWriteOptions(command)
        .option('--confirm <name>', 'allow a resource that needs review; repeatable', repeated)
        .option('--snapshot-first', 'delete a disk or volume only once a snapshot of it has succeeded')
        .option('--wait', 'wait out reservations'),
    shared: SCANNING,
    examples: [
      ['delete aks-batch-2cftz --demo', 'asks before it deletes'],
      ['delete jumpbox-nic --confirm jumpbox-nic --yes --demo', 'one that needs review'],
    ],
    load: () => import('./commands/delete.ts'),
  },
  {
    usage: 'teardown',
    summary: 'delete all that a deleted cluster left, in order',
    own: (command) =>
      addWriteOptions(command)
        .option('--confirm <name>', 'the retired cluster, and then each data disk; repeatable', repeated)
        .option('--snapshot-first', 'delete a data disk only once a snapshot of it has succeeded')
        .option('--wait', 'wait out graces'),
    shared: [addKindOption, ...CONNECTING],
    examples: [
      ['teardown --retired-cluster old-shop --demo', 'asks for its name before it deletes'],
      ['teardown --retired-cluster pr-41 --region eu-west-1 --dry-run', 'what would go, and what else holds the VPC'],
      ['teardown --retired-cluster pr-41 --region eu-west-1 --yes --confirm pr-41 --wait', 'in a pipeline'],
    ],
    load: () => import('./commands/teardown.ts'),
  },
  {
    usage: 'protect <name|id...>',
    summary: 'add resources to your policy, so that nothing deletes them',
    own: (command) =>
      command
        .option('--reason <text>', 'why; shown with the verdict', once)
        .option('--until <duration>', 'when the protection ends, such as 7d or 2027-01-31 (default: never)', once),
    shared: SCANNING,
    examples: [['protect aks-gpu-x7k2p --reason INC-2041 --until 7d', 'while it is looked into']],
    load: () => import('./commands/protect.ts'),
  },
  {
    usage: 'unprotect <name|id...>',
    summary: 'take resources out of your policy',
    shared: SCANNING,
    examples: [['unprotect aks-gpu-x7k2p', 'and see what else protects it']],
    load: () => import('./commands/unprotect.ts'),
  },
  {
    usage: 'diagnose [name]',
    summary: 'find what is stuck, what holds it, and what caused leaks',
    own: (command) =>
      command
        .option('--logs <file>', "Karpenter's log (default: read from its pods); repeatable", repeated)
        .option('--audit-log <file>', "the API server's audit log; repeatable", repeated)
        .option('--logs-only', 'read only those files, and connect to nothing'),
    shared: [addNamespaceOption, ...CONNECTING],
    examples: [
      ['diagnose --demo', 'every finding and cause, the largest first'],
      ['diagnose general-x7k2p', 'one claim or Node, with its timeline'],
      ['diagnose shop', 'what holds a Terminating namespace'],
      ['diagnose shop/web', 'a Service, Ingress, PVC or pod, as NAMESPACE/NAME'],
      ['diagnose pv/data-7f3a', 'any of these or a PersistentVolume, as KIND/NAME'],
      ['diagnose ingress/shop/web', 'or as KIND/NAMESPACE/NAME'],
      ['diagnose --logs karpenter.log --logs-only', 'with no credentials'],
    ],
    load: () => import('./commands/diagnose.ts'),
  },
  {
    usage: 'watch',
    summary: 'follow the cluster, and catch leaks and races as they happen',
    own: (command) =>
      command
        .option('--metrics <host:port>', 'serve Prometheus metrics there; :9464 is every interface', once)
        .option('--metrics-cluster <name>', "their cluster label (default: the context's name)", once),
    shared: [addKindOption, addWideOption, addConnectionOptions, addStreamOutputOptions],
    examples: [
      ['watch --demo', 'see an incident played, with no cluster'],
      ['watch --context prod', 'until Ctrl-C; it never writes to a cluster or cloud'],
      ['watch -o json', 'one document to a line'],
      ['watch --metrics 127.0.0.1:9464', 'for Prometheus and its alerts'],
    ],
    load: () => import('./commands/watch.ts'),
  },
  {
    usage: 'repair <name>',
    summary: "apply a finding's safe remedy, if it has one",
    own: addWriteOptions,
    shared: [addNamespaceOption, ...CONNECTING],
    examples: [['repair general-x7k2p --dry-run', 'what it would do']],
    load: () => import('./commands/repair.ts'),
  },
  {
    usage: 'races',
    summary: 'show the shortest interleaving to each leak',
    own: (command) =>
      command
        .option('--single-worker', 'fix: one worker launches and finalizes a claim')
        .option('--registered-before-initialized', 'fix: a claim is Registered before it is Initialized')
        .option('--delete-only-registered-nodes', "fix: only a Registered claim's Nodes are deleted")
        .option('--kubelet-lease-fix', 'fix: the kubelet makes no Lease without a Node')
        .option('--all-fixes', 'all four fixes')
        .option('--lost-status-write', 'fault: the status write after a launch can be lost'),
    shared: [addOutputOptions],
    examples: [
      ['races', 'before any fix'],
      ['races --registered-before-initialized', 'this alone still leaks the Lease'],
      ['races --all-fixes', 'nothing leaks'],
    ],
    load: () => import('./commands/races.ts'),
  },
  {
    usage: 'snapshot <file>',
    summary: 'save what a scan reads, for --from',
    shared: [addKindOption, addWideOption, ...CONNECTING],
    examples: [
      ['snapshot prod.json.gz', 'holds no secrets'],
      ['diagnose --from prod.json.gz', 'anywhere, with no credentials'],
    ],
    load: () => import('./commands/snapshot.ts'),
  },
  {
    usage: 'history [sweep|name|id]',
    summary: 'show past sweeps, or what became of a resource',
    own: (command) => command.option('--limit <count>', 'only the latest (default: 20 in a table)', atLeast(1)),
    shared: [addOutputOptions],
    examples: [
      ['history', 'the latest sweeps'],
      ['history last -o markdown', 'an incident summary'],
      ['history aks-batch-2cftz', 'when it was deleted, why and by whom'],
      ['history last -o json', 'with the last state of all that it deleted'],
    ],
    load: () => import('./commands/history.ts'),
  },
  {
    usage: 'doctor',
    summary: 'check identity, scope and permissions',
    shared: [addKindOption, ...CONNECTING],
    examples: [['doctor --context prod', 'before a first sweep']],
    load: () => import('./commands/doctor.ts'),
  },
  {
    usage: 'sandbox',
    summary: 'serve the demo on loopback until interrupted',
    own: (command) =>
      command.option('--incident', 'play an incident on demo-aks once something watches it').addOption(
        command
          .createOption('-o, --output <format>', 'how to print the environment')
          .choices(['sh', 'powershell', 'json'])
          .default(process.platform === 'win32' ? 'powershell' : 'sh'),
      ),
    shared: [],
    examples: [
      ['sandbox > sandbox.env', 'then, in another terminal: source sandbox.env'],
      ['sandbox --incident > sandbox.env', 'the same, for flotsam watch'],
    ],
    load: () => import('./commands/sandbox.ts'),
  },
  {
    usage: 'lsp',
    summary: 'run the language server, for any editor',
    own: (command) =>
      command
        .option('--stdio', 'speak over stdin and stdout, which is the only way')
        // The protocol lets an editor add it, and the server's library reads it.
        .addOption(command.createOption('--clientProcessId <pid>').hideHelp()),
    shared: [],
    examples: [['lsp --stdio', 'as an editor starts it']],
    load: () => import('./commands/lsp.ts'),
  },
];

const FIRST_STEPS: Example[] = [
  ['scan --demo', 'try it with no cluster'],
  ['doctor', 'check your access to the current context'],
  ['scan', 'see what has leaked'],
  ['sweep --dry-run', 'see what a sweep would delete'],
  ['diagnose', 'see why it leaks'],
];

const EXIT_CODES = `
Exit codes:
  0  done
  1  a source was unreadable, or a delete failed or was refused
  2  bad usage or input
  3  --check or --fail-on found something`;

interface Hooks {
  run: (invocation: Invocation) => Promise<void>;
  print?: (text: string) => unknown;
  /** Gets what is wrong with the command line, which quotes the user's words unescaped. */
  complain: (text: string) => unknown;
}

export function buildProgram({ run, print, complain }: Hooks): Command {
  const program = new Command('flotsam')
    .description('Finds what Kubernetes controllers leaked, proves each is an orphan, and deletes it safely.')
    .version(version, '-V, --version', 'show the version')
    .helpOption('-h, --help', 'show help')
    .helpCommand('help [command]', "show a command's options and examples")
    .addHelpText('after', `${formatExamples(FIRST_STEPS)}\n${EXIT_CODES}`)
    .configureOutput({ writeErr: complain, ...(print && { writeOut: print }) })
    .configureHelp({
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace('[options]', '').trim()}`,
    })
    .exitOverride();

  for (const definition of DEFINITIONS) {
    const command = program.command(definition.usage).description(definition.summary);
    definition.own?.(command);
    for (const addOptions of definition.shared) addOptions(command);
    command
      .addHelpText('after', formatExamples(definition.examples))
      .showHelpAfterError(`See: flotsam ${command.name()} --help`)
      .action(() =>
        run({
          command: command.name(),
          operands: command.args,
          options: command.opts(),
          load: () => definition.load(),
        }),
      );
  }
  return program;
}

function addWriteOptions(command: Command): Command {
  return command
    .option('--dry-run', 'do everything but the write')
    .option('-y, --yes', 'do not ask')
    .option('--max-machines <count>', 'the machine limit for an hour (default: 10)', atLeast(0));
}

function formatExamples(examples: Example[]): string {
  const width = Math.max(...examples.map(([command]) => command.length));
  const lines = examples.map(([command, purpose]) =>
    width + purpose.length > 66
      ? `  # ${purpose}\n  flotsam ${command}`
      : `  flotsam ${command.padEnd(width)}  # ${purpose}`,
  );
  return `\nExamples:\n${lines.join('\n')}`;
}
