import { bareMediaType } from '@pawl/kernel';

export function isJsonType(mediaType: string): boolean {
  return /[/+]json$/.test(bareMediaType({ mediaType }));
}
