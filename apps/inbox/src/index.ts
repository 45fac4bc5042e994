import { Controller, Module } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import type { Job } from '@pawl/broker';
import { Core, Inbox } from '@pawl/runtime';
import { Duties, OnJob } from '@pawl/transport';

@Controller()
class InboxController {
  private readonly inbox: Inbox;

  constructor(core: Core, duties: Duties) {
    this.inbox = new Inbox(core);
    duties.consume('command', this.inbox.feed);
    duties.keepRunning((signal) => this.inbox.keepIndex(signal));
  }

  @OnJob('command')
  record(@Payload() job: Job): Promise<void> {
    return this.inbox.handle(job);
  }
}

@Module({ controllers: [InboxController] })
export class InboxModule {}
