import { Module, type DynamicModule } from '@nestjs/common';

@Module({})
export class GatewayModule {
  static on(host: string): DynamicModule {
    return { module: GatewayModule, providers: [{ provide: 'host', useValue: host }] };
  }
}
