import { PawlError } from '@pawl/kernel';

export function hasCode(error: unknown, code: string): error is PawlError {
  return error instanceof PawlError && error.code === code;
}
