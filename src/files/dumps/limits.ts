/** After gunzip. The Nodes and Leases of a 5,000-node cluster come to about 40 MB. */
export const MAX_FILE_BYTES = 256 * 1024 * 1024;

/** A CRD's schema, the deepest thing that a cluster holds, nests about 40 levels. */
export const MAX_DEPTH = 100;

/** The values that YAML aliases may add to one object. A few lines of nested aliases can stand for billions. */
export const MAX_ALIASED_VALUES = 100_000;

/** Under one folder. Past this, it is more likely a home directory than a set of dumps. */
export const MAX_FILES = 20_000;
