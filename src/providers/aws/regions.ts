/** How the name of any zone starts, Local Zones such as `us-west-2-lax-1a` included. */
const REGION = /^[a-z]+(-[a-z]+)+-\d+/;

export function regionOfZone(zone: string | undefined): string | undefined {
  return REGION.exec(zone ?? '')?.[0];
}
