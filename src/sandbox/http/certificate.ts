import { generate } from 'selfsigned';
import { days } from '../time.ts';

const SUBJECT_ALT_NAME_IP = 7;

export interface Certificate {
  key: string;
  /** Self-signed, so it is also the authority that clients must trust. */
  cert: string;
}

export async function loopbackCertificate(): Promise<Certificate> {
  const generated = await generate([{ name: 'commonName', value: 'flotsam-sandbox' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notBeforeDate: new Date(Date.now() - days(1)),
    notAfterDate: new Date(Date.now() + days(365)),
    extensions: [
      { name: 'basicConstraints', cA: true },
      { name: 'keyUsage', digitalSignature: true, keyCertSign: true },
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames: [{ type: SUBJECT_ALT_NAME_IP, ip: '127.0.0.1' }] },
    ],
  });
  return { key: generated.private, cert: generated.cert };
}
