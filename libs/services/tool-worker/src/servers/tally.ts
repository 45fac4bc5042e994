/** How long after an update was recorded its notification may still come. */
const ECHO_MS = 10_000;

/**
 * Sets the notifications that one worker has had against the updates that one watch has recorded, from whichever
 * worker. Content cannot tell a new notification from the echo of an old one, but the count can.
 */
export class Tally {
  private notifications = 0;
  /** Recorded updates whose notifications this worker has not had. */
  private echoes = 0;
  private echoesUntil = 0;

  constructor(private readings: number) {}

  notified(now: number): void {
    if (this.echoes > 0 && now < this.echoesUntil) this.echoes--;
    else this.notifications++;
  }

  /** Takes the watch's present count of readings. */
  recorded(readings: number, now: number): void {
    if (readings <= this.readings) return;
    const balance = readings - this.readings - this.notifications;
    this.readings = readings;
    this.notifications = Math.max(-balance, 0);
    this.echoes = (now < this.echoesUntil ? this.echoes : 0) + Math.max(balance, 0);
    this.echoesUntil = now + ECHO_MS;
  }

  /** How many notifications no recorded update stands for. */
  get unreported(): number {
    return this.notifications;
  }

  /** Call it before a read, which then stands for all the notifications so far. */
  merge(): void {
    this.notifications = Math.min(this.notifications, 1);
  }
}
