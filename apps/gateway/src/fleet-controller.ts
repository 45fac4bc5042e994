import { Controller } from '@nestjs/common';
import { BaseCore, FleetApi, type Fleet } from '@pawl/runtime';
import { Lifecycle } from '@pawl/transport';
import { Route } from './http/route.ts';

@Controller()
export class FleetController {
  private readonly fleet: FleetApi;

  constructor(core: BaseCore, lifecycle: Lifecycle) {
    this.fleet = new FleetApi(core);
    lifecycle.services.add('gateway');
  }

  @Route('getFleet')
  get(): Promise<Fleet> {
    return this.fleet.get();
  }
}
