import type { Browser } from 'playwright-core';
import { installed } from './locate.ts';

/** A headless Chromium. Playwright's own flags turn off its background traffic. */
export async function startChromium(): Promise<Browser> {
  const { chromium } = await import('playwright-core');
  return chromium.launch({
    executablePath: installed('chromium'),
    args: ['--disable-gpu', '--disable-quic'],
  });
}
