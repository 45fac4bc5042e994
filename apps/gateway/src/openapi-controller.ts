import { Controller, Get } from '@nestjs/common';
import { describeApi } from './contract/openapi.ts';

@Controller()
export class OpenApiController {
  private document?: object;

  @Get('openapi.json')
  get(): object {
    return (this.document ??= describeApi());
  }
}
