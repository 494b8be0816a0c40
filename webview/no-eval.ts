import { config } from 'zod';

// Zod tries `new Function` as a schema is built, which the content security policy forbids.
config({ jitless: true });
