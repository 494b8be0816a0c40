import { UserError } from '../../common/errors.ts';
import { withOptions } from '../../common/next-step.ts';
import { sameName } from './id.ts';

/** One of Azure's separate clouds. */
export interface AzureEnvironment {
  /** As `az cloud list` spells it. */
  name: string;
  /** What Kubernetes, VS Code and people call it. */
  aliases: readonly string[];
  /** Resource Manager's origin, which is also the audience of its tokens. */
  resourceManager: string;
  authority: string;
  portal: string;
  /** How the host names of its AKS API servers end. */
  aksSuffix: string;
}

export const PUBLIC_CLOUD: AzureEnvironment = {
  name: 'AzureCloud',
  aliases: ['public', 'AzurePublicCloud'],
  resourceManager: 'https://management.azure.com',
  authority: 'https://login.microsoftonline.com',
  portal: 'https://portal.azure.com',
  aksSuffix: '.azmk8s.io',
};

export const ENVIRONMENTS: readonly AzureEnvironment[] = [
  PUBLIC_CLOUD,
  {
    name: 'AzureUSGovernment',
    aliases: ['usgovernment', 'usgov', 'AzureUSGovernmentCloud'],
    resourceManager: 'https://management.usgovcloudapi.net',
    authority: 'https://login.microsoftonline.us',
    portal: 'https://portal.azure.us',
    aksSuffix: '.azure.us',
  },
  {
    name: 'AzureChinaCloud',
    aliases: ['china', 'ChinaCloud'],
    resourceManager: 'https://management.chinacloudapi.cn',
    authority: 'https://login.chinacloudapi.cn',
    portal: 'https://portal.azure.cn',
    aksSuffix: '.azk8s.cn',
  },
];

function environmentNamed(name: string): AzureEnvironment {
  const found = ENVIRONMENTS.find((each) => [each.name, ...each.aliases].some((known) => sameName(known, name)));
  if (found) return found;
  const names = ENVIRONMENTS.map((each) => each.name).join(', ');
  throw new UserError(
    'input',
    `There is no Azure cloud named ${name}.`,
    withOptions(`Choose one of: ${names}.`, 'azureCloud'),
  );
}

/** The cloud that the user named, else the one that the endpoint or the API server lies in. */
export function findEnvironment(clues: { name?: string; endpoint?: URL; server?: string }): AzureEnvironment {
  if (clues.name) return environmentNamed(clues.name);
  const host = clues.server && URL.canParse(clues.server) ? new URL(clues.server).hostname : '';
  return (
    ENVIRONMENTS.find((each) => each.resourceManager === clues.endpoint?.origin) ??
    ENVIRONMENTS.find((each) => host.endsWith(each.aksSuffix)) ??
    PUBLIC_CLOUD
  );
}
