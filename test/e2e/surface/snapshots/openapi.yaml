openapi: 3.1.0
info:
  title: Pawl
  version: "1"
paths:
  /v1/runs:
    post:
      operationId: startRun
      summary: Start a run, or give its message to its conversation's run in progress
      security:
        - bearer:
            - caller
        - bearer:
            - admin
      parameters:
        - name: wait
          in: query
          description: Seconds to wait for the run's end. More than 120 counts as that many.
          schema:
            default: 0
            type: number
            minimum: 0
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/StartRequest"
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Run"
        "202":
          description: The start is durably queued, and no reducer has recorded it yet.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Run"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: RUN_ID_CONFLICT, CONVERSATION_CONFLICT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "429":
          description: BACKLOG_FULL
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE, STORE_FULL
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    get:
      operationId: listRuns
      summary: List runs, newest first
      security:
        - bearer:
            - caller
        - bearer:
            - viewer
        - bearer:
            - admin
      parameters:
        - name: status
          in: query
          schema:
            type: string
            enum:
              - running
              - waiting
              - completed
              - failed
              - cancelled
        - name: ref
          in: query
          description: "`name` for any version, or `name@3`."
          schema:
            type: string
            minLength: 1
        - name: code
          in: query
          description: The code of the run's error, or of its incident.
          schema:
            type: string
            minLength: 1
        - name: incident
          in: query
          description: Only runs that show an incident.
          schema:
            type: boolean
            const: true
        - name: conversationId
          in: query
          schema:
            type: string
            minLength: 1
        - name: startedBy
          in: query
          schema:
            type: string
            minLength: 1
        - name: context
          in: query
          description: "Each is a parameter of its own, as in `context.customer=c-7`: the tenant or a search key."
          schema:
            type: object
            propertyNames:
              pattern: ^context\.
            additionalProperties:
              type: string
        - name: since
          in: query
          description: Created at or after this time.
          schema:
            anyOf:
              - type: string
                format: date-time
                pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|([+-](?:[01]\d|2[0-3]):[0-5]\d)))$
              - type: string
                format: date
                pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))$
        - name: until
          in: query
          description: Created before this time.
          schema:
            anyOf:
              - type: string
                format: date-time
                pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|([+-](?:[01]\d|2[0-3]):[0-5]\d)))$
              - type: string
                format: date
                pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))$
        - name: limit
          in: query
          schema:
            default: 50
            type: integer
            minimum: 1
            maximum: 1000
        - name: cursor
          in: query
          description: The `next` of the page before.
          schema:
            type: string
            minLength: 1
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RunPage"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/runs/{id}:
    get:
      operationId: getRun
      summary: Read a run, or wait for its end
      security:
        - bearer:
            - caller
        - bearer:
            - viewer
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
        - name: wait
          in: query
          description: Seconds to wait for the run's end. More than 120 counts as that many.
          schema:
            default: 0
            type: number
            minimum: 0
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Run"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: RUN_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: deleteRun
      summary: Erase a run, its descendants, its forks and the later runs of its conversation
      security:
        - bearer:
            - caller
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
        - name: wait
          in: query
          description: Seconds to wait for the erasure's end. More than 120 counts as that many.
          schema:
            default: 10
            type: number
            minimum: 0
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Erasure"
        "202":
          description: The erasure is durable, and has yet to finish.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Erasure"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: RUN_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "501":
          description: NOT_OFFERED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/runs/{id}/events:
    get:
      operationId: listRunEvents
      summary: Read or follow a run's history
      security:
        - bearer:
            - caller
        - bearer:
            - viewer
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
        - name: after
          in: query
          description: Leaves out the events up to this `seq`.
          schema:
            default: 0
            type: integer
            minimum: 0
            maximum: 9007199254740991
        - name: limit
          in: query
          description: For the list only, whose `next` is then the `after` of the next page.
          schema:
            type: integer
            minimum: 1
            maximum: 1000
        - name: last-event-id
          in: header
          description: Where a stream resumes. It overrides `after`.
          schema:
            type: integer
            minimum: 0
            maximum: 9007199254740991
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RunEventPage"
            text/event-stream:
              schema:
                type: string
                description: Each message's `data` is one RunEvent, and its `id` is that event's `seq`. It ends with the run.
        "204":
          description: A stream was asked for, and no event is left to come.
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: RUN_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/runs/{id}/text:
    get:
      operationId: followRunText
      summary: Follow the text that a run's model is writing
      security:
        - bearer:
            - caller
        - bearer:
            - viewer
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Success.
          content:
            text/event-stream:
              schema:
                type: string
                description: Each message's `data` is one TextPiece. Nothing is replayed. It ends with the run.
        "204":
          description: A stream was asked for, and no event is left to come.
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: RUN_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/runs/{id}/cancel:
    post:
      operationId: cancelRun
      summary: Cancel a run and its descendants
      security:
        - bearer:
            - caller
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Run"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: RUN_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/runs/{id}/retry:
    post:
      operationId: retryRun
      summary: Retry the incidents of a run and its descendants now
      security:
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Run"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: RUN_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: NO_INCIDENT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/runs/{id}/fork:
    post:
      operationId: forkRun
      summary: Continue a run from one of its events, as a new run
      security:
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ForkRequest"
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Run"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: RUN_NOT_FOUND, DEFINITION_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: RUN_ID_CONFLICT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "422":
          description: AGENT_SPEC_ERROR, TOOL_NOT_ALLOWED, VALUE_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE, STORE_FULL
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/runs/{id}/journal:
    get:
      operationId: getRunJournal
      summary: Export a run's journal
      security:
        - bearer:
            - caller
        - bearer:
            - viewer
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Journal"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: RUN_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/messages:
    post:
      operationId: sendMessage
      summary: Send a message to the processes that wait for it
      security:
        - bearer:
            - caller
        - bearer:
            - admin
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/MessageRequest"
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Signalled"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/signals:
    post:
      operationId: sendSignal
      summary: Send a value to the runs that listen to a URI
      security:
        - bearer:
            - caller
        - bearer:
            - admin
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/SignalRequest"
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Signalled"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/conversations/{id}:
    get:
      operationId: getConversation
      summary: Read what was said in a conversation, oldest first
      security:
        - bearer:
            - caller
        - bearer:
            - viewer
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
        - name: limit
          in: query
          schema:
            default: 50
            type: integer
            minimum: 1
            maximum: 1000
        - name: cursor
          in: query
          description: The `next` of the page before.
          schema:
            type: string
            minLength: 1
        - name: from
          in: query
          description: With `end`, the first page has the newest items, and `next` leads to older ones.
          schema:
            type: string
            enum:
              - start
              - end
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Conversation"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: CONVERSATION_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: deleteConversation
      summary: Erase a conversation and its runs
      security:
        - bearer:
            - caller
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
        - name: wait
          in: query
          description: Seconds to wait for the erasure's end. More than 120 counts as that many.
          schema:
            default: 10
            type: number
            minimum: 0
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Erasure"
        "202":
          description: The erasure is durable, and has yet to finish.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Erasure"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: CONVERSATION_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "501":
          description: NOT_OFFERED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/runs/{id}/plan:
    get:
      operationId: getPlan
      summary: Get a case's variables, and the state of its items
      security:
        - bearer:
            - caller
        - bearer:
            - viewer
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Plan"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: RUN_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/runs/{id}/commands:
    post:
      operationId: commandCase
      summary: Start an item of a case, raise an event or set variables
      security:
        - bearer:
            - caller
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/CaseCommand"
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Plan"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: RUN_NOT_FOUND, ITEM_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: RUN_ENDED, ITEM_NOT_READY
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "422":
          description: EXPRESSION_ERROR, INVALID_TIMER, TOOL_UNRESOLVED, CASE_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/chat/{ref}:
    post:
      operationId: sendChatMessage
      summary: Send a chat's new message to an agent, and stream the response
      security:
        - bearer:
            - caller
        - bearer:
            - admin
      parameters:
        - name: ref
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ChatRequest"
      responses:
        "200":
          description: Success.
          content:
            text/event-stream:
              schema:
                type: string
                description: Each message's `data` is one chunk of the AI SDK's UI message stream, and the last is `[DONE]`.
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: DEFINITION_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: RUN_ID_CONFLICT, CONVERSATION_CONFLICT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "422":
          description: AGENT_SPEC_ERROR, EXPRESSION_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "429":
          description: BACKLOG_FULL
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "501":
          description: NOT_OFFERED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE, STORE_FULL
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/chat/{ref}/{id}/stream:
    get:
      operationId: resumeChat
      summary: Stream a chat's unfinished responses again, from their beginning
      security:
        - bearer:
            - caller
        - bearer:
            - admin
      parameters:
        - name: ref
          in: path
          required: true
          schema:
            type: string
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Success.
          content:
            text/event-stream:
              schema:
                type: string
                description: Each message's `data` is one chunk of the AI SDK's UI message stream, and the last is `[DONE]`.
        "204":
          description: A stream was asked for, and no event is left to come.
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/tasks:
    get:
      operationId: listTasks
      summary: List open tasks, oldest first
      security:
        - bearer:
            - approver
        - bearer:
            - caller
        - bearer:
            - admin
      parameters:
        - name: runId
          in: query
          description: Finds the tasks of this run and of its descendants.
          schema:
            type: string
            minLength: 1
        - name: group
          in: query
          schema:
            type: string
            minLength: 1
        - name: since
          in: query
          description: Created at or after this time.
          schema:
            anyOf:
              - type: string
                format: date-time
                pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|([+-](?:[01]\d|2[0-3]):[0-5]\d)))$
              - type: string
                format: date
                pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))$
        - name: until
          in: query
          description: Created before this time.
          schema:
            anyOf:
              - type: string
                format: date-time
                pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|([+-](?:[01]\d|2[0-3]):[0-5]\d)))$
              - type: string
                format: date
                pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))$
        - name: limit
          in: query
          schema:
            default: 50
            type: integer
            minimum: 1
            maximum: 1000
        - name: cursor
          in: query
          description: The `next` of the page before.
          schema:
            type: string
            minLength: 1
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TaskPage"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/task-events:
    get:
      operationId: followTasks
      summary: Follow what happens to tasks
      security:
        - bearer:
            - approver
        - bearer:
            - caller
        - bearer:
            - admin
      parameters: []
      responses:
        "200":
          description: Success.
          content:
            text/event-stream:
              schema:
                type: string
                description: Each message's `data` is one TaskEvent. None is kept for a client that was away.
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/tasks/{id}:
    get:
      operationId: getTask
      summary: Read an open task
      security:
        - bearer:
            - approver
        - bearer:
            - caller
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Task"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: TASK_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/tasks/{id}/claim:
    post:
      operationId: claimTask
      summary: Keep others from deciding a task, or renew a claim
      security:
        - bearer:
            - approver
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Task"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: TASK_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: TASK_CLOSED, TASK_CLAIMED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/tasks/{id}/release:
    post:
      operationId: releaseTask
      summary: Give up a claim
      security:
        - bearer:
            - approver
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Task"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: TASK_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: TASK_CLOSED, TASK_CLAIMED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/tasks/{id}/reassign:
    post:
      operationId: reassignTask
      summary: Address a task to other groups, and end any claim on it
      security:
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Reassignment"
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Task"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: TASK_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: TASK_CLOSED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/tasks/{id}/approve:
    post:
      operationId: approveTask
      summary: Approve a call, or run again one whose outcome is unknown
      security:
        - bearer:
            - approver
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: false
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Approval"
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TaskDecision"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: TASK_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: TASK_CLOSED, TASK_CLAIMED, TASK_CHANGED, TASK_ALREADY_APPROVED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/tasks/{id}/reject:
    post:
      operationId: rejectTask
      summary: Reject a call, which by default fails its run, or fail one whose outcome is unknown
      security:
        - bearer:
            - approver
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: false
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Rejection"
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TaskDecision"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: TASK_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: TASK_CLOSED, TASK_CLAIMED, TASK_CHANGED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/tasks/{id}/revise:
    post:
      operationId: reviseTask
      summary: Send a call that has not run back to the model
      security:
        - bearer:
            - approver
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: false
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Rejection"
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TaskDecision"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: TASK_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: TASK_CLOSED, TASK_CLAIMED, TASK_CHANGED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/tasks/{id}/reply:
    post:
      operationId: replyToTask
      summary: Answer a question, or supply the result of a call whose outcome is unknown
      security:
        - bearer:
            - approver
        - bearer:
            - caller
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Reply"
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TaskDecision"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: TASK_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: TASK_CLOSED, TASK_CLAIMED, TASK_CHANGED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/definitions:
    post:
      operationId: publishDefinition
      summary: Store a definition and make it current
      security:
        - bearer:
            - admin
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/DefinitionFile"
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Publication"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "422":
          description: INVALID_DEFINITION
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    get:
      operationId: listDefinitions
      summary: List the published definitions, with their versions
      security:
        - bearer:
            - viewer
        - bearer:
            - admin
      parameters: []
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DefinitionPage"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/definitions/{kind}/{ref}:
    get:
      operationId: getDefinition
      summary: Read a definition's current version or, as `name@3`, another
      security:
        - bearer:
            - viewer
        - bearer:
            - admin
      parameters:
        - name: kind
          in: path
          required: true
          schema:
            type: string
        - name: ref
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Definition"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: DEFINITION_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/capabilities:
    get:
      operationId: listCapabilities
      summary: List the registered tools
      security:
        - bearer:
            - caller
        - bearer:
            - viewer
        - bearer:
            - admin
      parameters: []
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CapabilityPage"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/schedules:
    get:
      operationId: listSchedules
      summary: List the schedules, each with its last run and its next time
      security:
        - bearer:
            - viewer
        - bearer:
            - admin
      parameters: []
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SchedulePage"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/schedules/{name}/pause:
    post:
      operationId: pauseSchedule
      summary: Start no runs of a schedule until it is resumed
      security:
        - bearer:
            - admin
      parameters:
        - name: name
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Schedule"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: SCHEDULE_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/schedules/{name}/resume:
    post:
      operationId: resumeSchedule
      summary: Go on with a paused schedule, from its next tick
      security:
        - bearer:
            - admin
      parameters:
        - name: name
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Schedule"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: SCHEDULE_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/schedules/{name}/trigger:
    post:
      operationId: triggerSchedule
      summary: Start a run of a schedule now
      security:
        - bearer:
            - admin
      parameters:
        - name: name
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: false
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/TriggerRequest"
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Run"
        "202":
          description: The start is durably queued, and no reducer has recorded it yet.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Run"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: SCHEDULE_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: RUN_ID_CONFLICT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "429":
          description: BACKLOG_FULL
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/dead-letters:
    get:
      operationId: listDeadLetters
      summary: List the messages that could not be handled, oldest first
      security:
        - bearer:
            - admin
      parameters:
        - name: limit
          in: query
          schema:
            default: 50
            type: integer
            minimum: 1
            maximum: 1000
        - name: cursor
          in: query
          description: The `next` of the page before.
          schema:
            type: string
            minLength: 1
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DeadLetterPage"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/dead-letters/{id}:
    get:
      operationId: getDeadLetter
      summary: Read a dead letter, with its body
      security:
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DeadLetter"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: DEAD_LETTER_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: dropDeadLetter
      summary: Delete a dead letter
      security:
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Dropped"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: DEAD_LETTER_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/dead-letters/{id}/replay:
    post:
      operationId: replayDeadLetter
      summary: Send a dead letter again to where it came from, and delete it
      security:
        - bearer:
            - admin
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DeadLetterReplay"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: DEAD_LETTER_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: DEAD_LETTER_NOT_REPLAYABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/usage:
    get:
      operationId: listUsage
      summary: List what the runs of each tenant used and cost
      security:
        - bearer:
            - viewer
        - bearer:
            - admin
      parameters:
        - name: limit
          in: query
          schema:
            default: 50
            type: integer
            minimum: 1
            maximum: 1000
        - name: cursor
          in: query
          description: The `next` of the page before.
          schema:
            type: string
            minLength: 1
        - name: by
          in: query
          description: A search key to group by, instead of the tenant.
          schema:
            type: string
        - name: context
          in: query
          description: "Each is a parameter of its own, as in `context.customer=c-7`: the tenant or a search key."
          schema:
            type: object
            propertyNames:
              pattern: ^context\.
            additionalProperties:
              type: string
        - name: since
          in: query
          description: Only runs created on this date or later, in UTC.
          schema:
            type: string
            format: date
            pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))$
        - name: until
          in: query
          description: Only runs created before this date.
          schema:
            type: string
            format: date
            pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))$
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/UsagePage"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/erasures:
    post:
      operationId: eraseByContext
      summary: Erase every run of a tenant, or with a value of a search key
      security:
        - bearer:
            - admin
      parameters:
        - name: wait
          in: query
          description: Seconds to wait for the erasure's end. More than 120 counts as that many.
          schema:
            default: 10
            type: number
            minimum: 0
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ErasureRequest"
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Erasure"
        "202":
          description: The erasure is durable, and has yet to finish.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Erasure"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "501":
          description: NOT_OFFERED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/fleet:
    get:
      operationId: getFleet
      summary: List the live processes, and what each queue holds
      security:
        - bearer:
            - viewer
        - bearer:
            - admin
      parameters: []
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Fleet"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/pauses:
    get:
      operationId: listPauses
      summary: List what is paused, oldest first
      security:
        - bearer:
            - viewer
        - bearer:
            - admin
      parameters: []
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PausePage"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    post:
      operationId: pause
      summary: Hold the calls of an agent, a provider, some tools or a run
      security:
        - bearer:
            - admin
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PauseRequest"
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Pause"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/pauses/{target}:
    delete:
      operationId: resume
      summary: Lift a pause, and let the calls that it held go on
      security:
        - bearer:
            - admin
      parameters:
        - name: target
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Pause"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "404":
          description: PAUSE_NOT_FOUND
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/auth:
    get:
      operationId: getSignIn
      summary: Learn how to sign in
      security: []
      parameters: []
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SignIn"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/auth/token:
    post:
      operationId: requestTokens
      summary: Redeem a code or a refresh token at the issuer, with the console's client secret
      security: []
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/TokenRequest"
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Tokens"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "413":
          description: BODY_TOO_LARGE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "415":
          description: UNSUPPORTED_MEDIA_TYPE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "501":
          description: NOT_OFFERED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/me:
    get:
      operationId: getUser
      summary: Read who the token belongs to
      security:
        - bearer: []
      parameters: []
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/User"
        "400":
          description: INVALID_INPUT
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "401":
          description: UNAUTHENTICATED
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "403":
          description: FORBIDDEN
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "500":
          description: INTERNAL_ERROR
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: UNAVAILABLE
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
components:
  schemas:
    Failure:
      type: object
      properties:
        code:
          type: string
        message:
          type: string
        reason:
          type: string
      required:
        - code
        - message
    User:
      type: object
      properties:
        name:
          type: string
        roles:
          type: array
          items:
            type: string
            enum:
              - caller
              - approver
              - viewer
              - admin
        groups:
          description: Absent without `auth`, when the one user is in every group.
          type: array
          items:
            type: string
        definitions:
          description: If set, the only definitions that the user may start.
          type: array
          items:
            type: string
        context:
          description: If set, members of the context of every run that the user starts or sees.
          type: object
          properties: {}
          additionalProperties: {}
      required:
        - name
        - roles
    SignIn:
      type: object
      properties:
        required:
          type: boolean
        tokens:
          type: boolean
          description: Whether there are static tokens.
        oidc:
          type: object
          properties:
            issuer:
              type: string
            authorizationEndpoint:
              type: string
            tokenEndpoint:
              type: string
            clientId:
              type: string
            scope:
              type: string
            parameters:
              type: object
              propertyNames:
                type: string
              additionalProperties:
                type: string
              description: What else the authorization request must have.
            confidential:
              type: boolean
              description: Whether tokens come from `POST /v1/auth/token`, which adds the secret.
            bearer:
              type: string
              enum:
                - id_token
                - access_token
              description: Which of the tokens to send to this API.
          required:
            - issuer
            - authorizationEndpoint
            - tokenEndpoint
            - clientId
            - scope
            - parameters
            - confidential
            - bearer
      required:
        - required
        - tokens
    Tokens:
      type: object
      properties:
        access_token:
          type: string
        token_type:
          type: string
        expires_in:
          type:
            - number
            - string
        id_token:
          type: string
        refresh_token:
          type: string
      required:
        - access_token
        - token_type
    Plan:
      type: object
      properties:
        variables:
          type: object
          properties: {}
          additionalProperties: {}
        items:
          type: array
          items:
            type: object
            properties:
              item:
                type: string
              instance:
                description: Absent for a discretionary item that may be planned.
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              stage:
                description: The instance that holds it.
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              kind:
                type: string
                enum:
                  - stage
                  - task
                  - humanTask
                  - processTask
                  - caseTask
                  - milestone
                  - userEventListener
                  - timerEventListener
              name:
                type: string
              documentation:
                type: string
              state:
                type: string
                enum:
                  - available
                  - enabled
                  - disabled
                  - active
                  - failed
                  - completed
                  - terminated
                  - discretionary
              required:
                type: boolean
              roles:
                type: array
                items:
                  type: string
              actions:
                type: array
                items:
                  type: string
                  enum:
                    - start
                    - raise
                    - complete
                    - disable
                    - reenable
                    - reactivate
                    - terminate
                description: What the caller may do with it now.
              inputs:
                description: JSON Schema of the inputs that `start` takes.
                type: object
                properties: {}
                additionalProperties: {}
              error:
                $ref: "#/components/schemas/Failure"
              taskId:
                type: string
              runId:
                type: string
              dueAt:
                type: string
                format: date-time
                pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
            required:
              - item
              - kind
              - state
              - required
              - roles
              - actions
          description: Each stage is followed by what it holds. The first is the case plan model.
      required:
        - variables
        - items
    ConversationCall:
      type: object
      properties:
        id:
          type: string
          description: Its id in the run's history.
        tool:
          type: string
        status:
          type: string
          enum:
            - waiting
            - running
            - completed
            - failed
            - rejected
            - cancelled
            - unknown
          description: A `rejected` or `cancelled` call never ran. An `unknown` one may have taken effect.
        taskId:
          description: The task that it waits for.
          type: string
        args:
          type: object
          properties: {}
          additionalProperties: {}
        result: {}
        error:
          $ref: "#/components/schemas/Failure"
        abridged:
          description: "`args`, `result` or `error` was too large, and is only in the run's history."
          type: boolean
          const: true
      required:
        - id
        - tool
        - status
    ConversationItem:
      type: object
      properties:
        id:
          type: string
          description: Unique in the conversation. A message keeps it when it leaves the line.
        runId:
          type: string
          description: For a message, the start that sent it. Otherwise the run in which it was said.
        role:
          type: string
          enum:
            - user
            - assistant
            - system
          description: "`system` is for a run that ended without an answer."
        text:
          type: string
        at:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        by:
          description: The user who wrote a message or an answer, or who cancelled the run.
          type: string
        files:
          type: array
          items:
            type: object
            properties:
              type:
                type: string
                const: file
              mediaType:
                type: string
              data:
                type: string
                description: In base64.
              name:
                type: string
            required:
              - type
              - mediaType
              - data
        waiting:
          description: The message waits in line behind another run.
          type: boolean
          const: true
        answeredBy:
          description: The run in progress that took this message.
          type: string
        replyTo:
          description: The `taskId` of the question that this answers.
          type: string
        calls:
          type: array
          items:
            $ref: "#/components/schemas/ConversationCall"
        question:
          description: Set if the text is a question of `pawl:ask`.
          type: object
          properties:
            taskId:
              type: string
            open:
              type: boolean
            options:
              type: array
              items:
                type: string
          required:
            - taskId
            - open
        ending:
          type: object
          properties:
            status:
              type: string
              enum:
                - failed
                - cancelled
            error:
              $ref: "#/components/schemas/Failure"
            interruptedBy:
              description: The run whose message interrupted it.
              type: string
          required:
            - status
      required:
        - id
        - runId
        - role
        - text
        - at
    Conversation:
      type: object
      properties:
        id:
          type: string
        ref:
          description: The agent as its first run had it, as `name@version`.
          type: string
        context:
          type: object
          properties: {}
          additionalProperties: {}
        items:
          type: array
          items:
            $ref: "#/components/schemas/ConversationItem"
          description: Oldest first, whichever end the paging began at.
        next:
          description: Null on the last page.
          type:
            - string
            - "null"
      required:
        - id
        - context
        - items
        - next
    DeadLetterSummary:
      type: object
      properties:
        id:
          type: string
        at:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        source:
          type: string
          description: The queue or subject that the message came from.
        reason:
          type: string
        bytes:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: The length of the message.
      required:
        - id
        - at
        - source
        - reason
        - bytes
    DeadLetter:
      type: object
      properties:
        id:
          type: string
        at:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        source:
          type: string
          description: The queue or subject that the message came from.
        reason:
          type: string
        bytes:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: The length of the message.
        body:
          type: string
          description: The message as it came.
          contentEncoding: base64
      required:
        - id
        - at
        - source
        - reason
        - bytes
        - body
    DeadLetterReplay:
      type: object
      properties:
        id:
          type: string
        outcome:
          type: string
          enum:
            - sent
            - obsolete
          description: "`obsolete` is a call that was answered, given up or sent again since. Nothing was sent for it."
      required:
        - id
        - outcome
    Dropped:
      type: object
      properties:
        id:
          type: string
      required:
        - id
    DeadLetterPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/DeadLetterSummary"
        next:
          description: Null on the last page.
          type:
            - string
            - "null"
      required:
        - items
        - next
    DefinitionSummary:
      type: object
      properties:
        kind:
          type: string
          enum:
            - agent
            - workflow
            - process
            - case
        ref:
          type: string
        current:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: The version that new runs get. It is 0 while there are only drafts.
        versions:
          type: array
          items:
            type: object
            properties:
              version:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              publishedAt:
                type: string
                format: date-time
                pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
              publishedBy:
                type: string
              staged:
                description: Set on a draft, which has never been current.
                type: boolean
                const: true
            required:
              - version
              - publishedAt
      required:
        - kind
        - ref
        - current
        - versions
    Definition:
      type: object
      properties:
        kind:
          type: string
          enum:
            - agent
            - workflow
            - process
            - case
        ref:
          type: string
        current:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: The version that new runs get. It is 0 while there are only drafts.
        versions:
          type: array
          items:
            type: object
            properties:
              version:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              publishedAt:
                type: string
                format: date-time
                pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
              publishedBy:
                type: string
              staged:
                description: Set on a draft, which has never been current.
                type: boolean
                const: true
            required:
              - version
              - publishedAt
        version:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        source:
          type: string
        files:
          description: A skill's other files, by path. Absent if it has none.
          type: array
          items:
            type: object
            properties:
              path:
                type: string
              bytes:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              mediaType:
                description: Absent for text.
                type: string
            required:
              - path
              - bytes
      required:
        - kind
        - ref
        - current
        - versions
        - version
        - source
    Publication:
      type: object
      properties:
        kind:
          type: string
          enum:
            - agent
            - workflow
            - process
            - case
        ref:
          type: string
        version:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        notices:
          type: array
          items:
            type: string
          description: What the author should know, though the definition is valid.
      required:
        - kind
        - ref
        - version
        - notices
    Capability:
      type: object
      properties:
        name:
          type: string
        description:
          type: string
        schema:
          type: object
          properties: {}
          additionalProperties: {}
        readOnly:
          description: Set if its calls change nothing.
          type: boolean
          const: true
        checksOwnFormats:
          description: Set if only its server checks the schema's formats.
          type: boolean
          const: true
        instructions:
          description: "On the first tool of an MCP server: that server's instructions."
          type: string
      required:
        - name
        - description
        - schema
    DefinitionPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/DefinitionSummary"
        next:
          description: Null on the last page.
          type:
            - string
            - "null"
      required:
        - items
        - next
    CapabilityPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/Capability"
        next:
          description: Null on the last page.
          type:
            - string
            - "null"
        surfaces:
          type: object
          properties:
            workflow:
              type: object
              properties:
                dialect:
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
              required:
                - dialect
          required:
            - workflow
      required:
        - items
        - next
        - surfaces
    Erasure:
      type: object
      properties:
        status:
          type: string
          enum:
            - erased
            - pending
          description: One that is `pending` is durable, and finishes by itself.
        runs:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: How many runs this request found, without their descendants and their copies.
      required:
        - status
        - runs
    Fleet:
      type: object
      properties:
        processes:
          type: array
          items:
            type: object
            properties:
              id:
                type: string
                description: New at every start.
              host:
                type: string
              version:
                type: string
              services:
                type: array
                items:
                  type: string
              queues:
                type: array
                items:
                  type: string
                description: The queues that it takes jobs from. None once it has begun to stop.
              startedAt:
                type: string
                format: date-time
                pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
              busy:
                description: It is connected, and did not answer in time.
                type: boolean
                const: true
            required:
              - id
              - host
              - version
              - services
              - queues
              - startedAt
        queues:
          type: array
          items:
            type: object
            properties:
              name:
                type: string
              service:
                type: string
              lane:
                description: The provider, tool namespace or webhook that it is for.
                type: string
              workers:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
                description: The processes that take its jobs.
              waiting:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              inFlight:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              throttled:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
                description: How many of those jobs wait for a quota, and not for a worker.
              oldestAt:
                description: When its oldest job, waiting or in flight, was queued.
                type: string
                format: date-time
                pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
            required:
              - name
              - service
              - workers
              - waiting
              - inFlight
              - throttled
      required:
        - processes
        - queues
    Pause:
      type: object
      properties:
        target:
          type: string
        reason:
          type: string
        by:
          type: string
        at:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
      required:
        - target
        - by
        - at
    PausePage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/Pause"
        next:
          description: Null on the last page.
          type:
            - string
            - "null"
      required:
        - items
        - next
    RunSummary:
      type: object
      properties:
        id:
          type: string
        type:
          type: string
          enum:
            - agent:run
            - ai:generate
            - workflow:run
            - process:start
            - case:start
        ref:
          description: "`name@version`. Absent when the ref did not resolve."
          type: string
        status:
          type: string
          enum:
            - running
            - waiting
            - completed
            - failed
            - cancelled
        startedBy:
          type: string
        conversationId:
          type: string
        answeredBy:
          description: The run that took this one's message, and whose outcome it has.
          type: string
        context:
          description: The tenant and the search keys that the run's context has, as text.
          type: object
          propertyNames:
            type: string
          additionalProperties:
            type: string
        parentId:
          type: string
        rootId:
          type: string
        forkedFrom:
          type: object
          properties:
            runId:
              type: string
            seq:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
          required:
            - runId
            - seq
        createdAt:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        endedAt:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        usage:
          type: object
          properties:
            inputTokens:
              type: number
            outputTokens:
              type: number
            cost:
              description: Of the calls that had a price. Absent if none had.
              type: number
            estimated:
              description: A provider did not report some of the tokens, so they were estimated.
              type: boolean
              const: true
          required:
            - inputTokens
            - outputTokens
        error:
          $ref: "#/components/schemas/Failure"
        incident:
          description: A fault that has outlasted the quick retries.
          type: object
          properties:
            code:
              type: string
            message:
              type: string
            reason:
              type: string
            effectId:
              type: string
            attempts:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            retryAt:
              type: string
              format: date-time
              pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
          required:
            - code
            - message
            - effectId
            - attempts
        warnings:
          type: array
          items:
            type: string
      required:
        - id
        - type
        - status
        - createdAt
        - usage
    Run:
      type: object
      properties:
        id:
          type: string
        type:
          type: string
          enum:
            - agent:run
            - ai:generate
            - workflow:run
            - process:start
            - case:start
        ref:
          description: "`name@version`. Absent when the ref did not resolve."
          type: string
        status:
          type: string
          enum:
            - running
            - waiting
            - completed
            - failed
            - cancelled
        startedBy:
          type: string
        conversationId:
          type: string
        answeredBy:
          description: The run that took this one's message, and whose outcome it has.
          type: string
        context:
          description: The tenant and the search keys that the run's context has, as text.
          type: object
          propertyNames:
            type: string
          additionalProperties:
            type: string
        parentId:
          type: string
        rootId:
          type: string
        forkedFrom:
          type: object
          properties:
            runId:
              type: string
            seq:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
          required:
            - runId
            - seq
        createdAt:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        endedAt:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        usage:
          type: object
          properties:
            inputTokens:
              type: number
            outputTokens:
              type: number
            cost:
              description: Of the calls that had a price. Absent if none had.
              type: number
            estimated:
              description: A provider did not report some of the tokens, so they were estimated.
              type: boolean
              const: true
          required:
            - inputTokens
            - outputTokens
        error:
          $ref: "#/components/schemas/Failure"
        incident:
          description: A fault that has outlasted the quick retries.
          type: object
          properties:
            code:
              type: string
            message:
              type: string
            reason:
              type: string
            effectId:
              type: string
            attempts:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            retryAt:
              type: string
              format: date-time
              pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
          required:
            - code
            - message
            - effectId
            - attempts
        warnings:
          type: array
          items:
            type: string
        output:
          description: There once the run has completed, and for a workflow that failed.
          type: object
          properties: {}
          additionalProperties: {}
        waitingOn:
          description: There until the run ends.
          type: object
          properties:
            tasks:
              type: array
              items:
                type: string
            timers:
              type: array
              items:
                type: object
                properties:
                  id:
                    type: string
                  dueAt:
                    type: string
                    format: date-time
                    pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
                required:
                  - id
                  - dueAt
            children:
              type: array
              items:
                type: string
            resources:
              type: array
              items:
                type: string
            queues:
              type: array
              items:
                type: string
            paused:
              description: The pause that holds one of its calls.
              $ref: "#/components/schemas/Pause"
          required:
            - tasks
            - timers
            - children
            - resources
            - queues
      required:
        - id
        - type
        - status
        - createdAt
        - usage
    RunEvent:
      type: object
      properties:
        seq:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Counts from 1, without gaps.
        type:
          type: string
        at:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        data:
          type: object
          properties: {}
          additionalProperties: {}
      required:
        - seq
        - type
        - at
        - data
    TextPiece:
      type: object
      properties:
        effectId:
          type: string
          description: The model call.
        attempt:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Each attempt at the call writes a text of its own.
        offset:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: How many UTF-16 code units of that text come before this piece.
        text:
          type: string
      required:
        - effectId
        - attempt
        - offset
        - text
    Journal:
      type: object
      properties:
        format:
          type: string
          const: pawl-journal
        version:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        runId:
          type: string
        entries:
          type: array
          items:
            type: object
            properties:
              at:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
                description: Milliseconds since the epoch.
              snapshot:
                description: The run before this entry, after `seq` events.
                type: object
                properties:
                  seq:
                    type: integer
                    minimum: -9007199254740991
                    maximum: 9007199254740991
                required:
                  - seq
                additionalProperties: {}
              input:
                type: object
                properties: {}
                additionalProperties: {}
                description: What happened to the run.
              events:
                type: array
                items:
                  type: object
                  properties:
                    type:
                      type: string
                    data:
                      type: object
                      properties: {}
                      additionalProperties: {}
                  required:
                    - type
                    - data
                description: What was decided from it.
            required:
              - at
              - input
              - events
      required:
        - format
        - version
        - runId
        - entries
    RunPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/RunSummary"
        next:
          description: Null on the last page.
          type:
            - string
            - "null"
      required:
        - items
        - next
    RunEventPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/RunEvent"
        next:
          description: Null on the last page.
          type:
            - string
            - "null"
      required:
        - items
        - next
    Signalled:
      type: object
      properties:
        runs:
          type: array
          items:
            type: string
          description: The runs that heard it.
      required:
        - runs
    Schedule:
      type: object
      properties:
        name:
          type: string
        cron:
          type: string
        timeZone:
          type: string
        type:
          type: string
          enum:
            - agent:run
            - ai:generate
            - workflow:run
            - process:start
            - case:start
        overlap:
          type: string
          enum:
            - skip
            - allow
        catchUp:
          type: string
          enum:
            - latest
            - none
            - all
        paused:
          type: boolean
        pausedBy:
          type: string
        pausedAt:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        nextAt:
          description: Absent while it is paused.
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        lastRun:
          type: object
          properties:
            id:
              type: string
            at:
              type: string
              format: date-time
              pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
              description: The time of its tick or its trigger.
            status:
              description: Absent until the run is recorded, and once it has expired.
              type: string
              enum:
                - running
                - waiting
                - completed
                - failed
                - cancelled
            triggeredBy:
              type: string
          required:
            - id
            - at
        waitingSince:
          description: A tick that is due, and whose start has yet to be accepted.
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        lastSkippedAt:
          description: The last tick that was left out because it overlapped a run.
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
      required:
        - name
        - cron
        - timeZone
        - type
        - overlap
        - catchUp
        - paused
    SchedulePage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/Schedule"
        next:
          description: Null on the last page.
          type:
            - string
            - "null"
      required:
        - items
        - next
    ApprovalTask:
      type: object
      properties:
        id:
          type: string
        runId:
          type: string
        rootId:
          type: string
        ref:
          description: The run's definition, as `name@version`.
          type: string
        startedBy:
          type: string
        revision:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Counts from 1, and goes up with each edit of the call.
        groups:
          type: array
          items:
            type: string
        claimedBy:
          type: string
        claimedUntil:
          description: When the claim lapses, unless its holder claims again.
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        createdAt:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        expiresAt:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        escalatesAt:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        approvalsRequired:
          description: So many people must approve, none of whom started the run.
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        context:
          type: object
          properties: {}
          additionalProperties: {}
        approvals:
          type: array
          items:
            type: object
            properties:
              by:
                type: string
              comment:
                type: string
            required:
              - by
        abridged:
          description: Set in a list that left out files or a large payload. Read the task by its id for all of it.
          type: boolean
          const: true
        kind:
          type: string
          const: approval
        mode:
          type: string
          enum:
            - before
            - after
          description: Whether the call waits for the decision, or has already run.
        call:
          type: object
          properties:
            tool:
              type: string
            args:
              type: object
              properties: {}
              additionalProperties: {}
            result: {}
            error:
              $ref: "#/components/schemas/Failure"
          required:
            - tool
            - args
        calls:
          description: "When a review is about several calls: all of them. The last is `call`."
          type: array
          items:
            type: object
            properties:
              tool:
                type: string
              args:
                type: object
                properties: {}
                additionalProperties: {}
              result: {}
              error:
                $ref: "#/components/schemas/Failure"
            required:
              - tool
              - args
        schema:
          type: object
          properties: {}
          additionalProperties: {}
          description: JSON Schema of the call's arguments.
        payload:
          type: object
          properties: {}
          additionalProperties: {}
          description: What led to the call.
      required:
        - id
        - runId
        - rootId
        - revision
        - groups
        - createdAt
        - context
        - approvals
        - kind
        - mode
        - call
        - schema
        - payload
    UnknownOutcomeTask:
      type: object
      properties:
        id:
          type: string
        runId:
          type: string
        rootId:
          type: string
        ref:
          description: The run's definition, as `name@version`.
          type: string
        startedBy:
          type: string
        revision:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Counts from 1, and goes up with each edit of the call.
        groups:
          type: array
          items:
            type: string
        claimedBy:
          type: string
        claimedUntil:
          description: When the claim lapses, unless its holder claims again.
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        createdAt:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        expiresAt:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        escalatesAt:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        approvalsRequired:
          description: So many people must approve, none of whom started the run.
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        context:
          type: object
          properties: {}
          additionalProperties: {}
        approvals:
          type: array
          items:
            type: object
            properties:
              by:
                type: string
              comment:
                type: string
            required:
              - by
        abridged:
          description: Set in a list that left out files or a large payload. Read the task by its id for all of it.
          type: boolean
          const: true
        kind:
          type: string
          const: unknown-outcome
          description: A call that must not repeat may or may not have run.
        call:
          type: object
          properties:
            tool:
              type: string
            args:
              type: object
              properties: {}
              additionalProperties: {}
          required:
            - tool
            - args
        schema:
          type: object
          properties: {}
          additionalProperties: {}
          description: JSON Schema of a reply's value.
        payload:
          type: object
          properties:
            effectId:
              type: string
            idempotencyKey:
              type: string
            reason:
              type: string
          required:
            - effectId
            - idempotencyKey
            - reason
      required:
        - id
        - runId
        - rootId
        - revision
        - groups
        - createdAt
        - context
        - approvals
        - kind
        - call
        - schema
        - payload
    InputTask:
      type: object
      properties:
        id:
          type: string
        runId:
          type: string
        rootId:
          type: string
        ref:
          description: The run's definition, as `name@version`.
          type: string
        startedBy:
          type: string
        revision:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Counts from 1, and goes up with each edit of the call.
        groups:
          type: array
          items:
            type: string
        claimedBy:
          type: string
        claimedUntil:
          description: When the claim lapses, unless its holder claims again.
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        createdAt:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        expiresAt:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        escalatesAt:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        approvalsRequired:
          description: So many people must approve, none of whom started the run.
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        context:
          type: object
          properties: {}
          additionalProperties: {}
        approvals:
          type: array
          items:
            type: object
            properties:
              by:
                type: string
              comment:
                type: string
            required:
              - by
        abridged:
          description: Set in a list that left out files or a large payload. Read the task by its id for all of it.
          type: boolean
          const: true
        kind:
          type: string
          const: input
        schema:
          type: object
          properties: {}
          additionalProperties: {}
          description: JSON Schema of a reply's value.
        payload:
          description: What the person is shown.
        toStarter:
          description: Set on an agent's question to its starter. Its payload is `{ title, options, agent }`, and a reply is text or a prompt's list of parts.
          type: boolean
          const: true
      required:
        - id
        - runId
        - rootId
        - revision
        - groups
        - createdAt
        - context
        - approvals
        - kind
        - schema
        - payload
    Task:
      oneOf:
        - $ref: "#/components/schemas/ApprovalTask"
        - $ref: "#/components/schemas/InputTask"
        - $ref: "#/components/schemas/UnknownOutcomeTask"
    TaskDecision:
      type: object
      properties:
        id:
          type: string
        runId:
          type: string
        verdict:
          type: string
          enum:
            - approved
            - rejected
            - revised
            - replied
      required:
        - id
        - runId
        - verdict
    TaskEvent:
      type: object
      properties:
        id:
          type: string
          description: The same whenever this event is sent again.
        type:
          type: string
          enum:
            - task.opened
            - task.claimed
            - task.released
            - task.lapsed
            - task.reassigned
            - task.escalated
            - task.edited
            - task.approved
            - task.decided
            - task.expired
            - task.withdrawn
        seq:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Its place in the run's history.
        at:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        task:
          type: object
          properties:
            id:
              type: string
            runId:
              type: string
            rootId:
              type: string
            ref:
              description: The run's definition, as `name@version`.
              type: string
            startedBy:
              type: string
            revision:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
              description: Counts from 1, and goes up with each edit of the call.
            groups:
              type: array
              items:
                type: string
            claimedBy:
              type: string
            claimedUntil:
              description: When the claim lapses, unless its holder claims again.
              type: string
              format: date-time
              pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
            createdAt:
              type: string
              format: date-time
              pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
            expiresAt:
              type: string
              format: date-time
              pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
            escalatesAt:
              type: string
              format: date-time
              pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
            approvalsRequired:
              description: So many people must approve, none of whom started the run.
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            kind:
              type: string
              enum:
                - approval
                - input
                - unknown-outcome
            tool:
              type: string
            toStarter:
              description: Set on an agent's question to its starter. Its payload is `{ title, options, agent }`, and a reply is text or a prompt's list of parts.
              type: boolean
              const: true
          required:
            - id
            - runId
            - rootId
            - revision
            - groups
            - createdAt
            - kind
        verdict:
          type: string
          enum:
            - approved
            - rejected
            - revised
            - replied
        by:
          type: string
        comment:
          type: string
        formerGroups:
          type: array
          items:
            type: string
      required:
        - id
        - type
        - seq
        - at
        - task
    TaskPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/Task"
        next:
          description: Null on the last page.
          type:
            - string
            - "null"
      required:
        - items
        - next
    UsageGroup:
      type: object
      properties:
        context:
          type: object
          propertyNames:
            type: string
          additionalProperties:
            type: string
          description: The key and its value. Empty for the runs that have none.
        runs:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: How many runs used tokens. A child counts as part of its root.
        usage:
          type: object
          properties:
            inputTokens:
              type: number
            outputTokens:
              type: number
            cost:
              description: Of the calls that had a price. Absent if none had.
              type: number
            estimated:
              description: A provider did not report some of the tokens, so they were estimated.
              type: boolean
              const: true
          required:
            - inputTokens
            - outputTokens
      required:
        - context
        - runs
        - usage
    UsagePage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/UsageGroup"
        next:
          description: Null on the last page.
          type:
            - string
            - "null"
      required:
        - items
        - next
    StartRequest:
      oneOf:
        - type: object
          properties:
            type:
              type: string
              const: agent:run
            input:
              type: object
              properties:
                agentRef:
                  type: string
                  maxLength: 256
                  pattern: \S
                prompt:
                  anyOf:
                    - type: string
                      pattern: \S
                    - maxItems: 1000
                      type: array
                      items:
                        oneOf:
                          - type: object
                            properties:
                              type:
                                type: string
                                const: text
                              text:
                                type: string
                            required:
                              - type
                              - text
                            additionalProperties: false
                          - type: object
                            properties:
                              type:
                                type: string
                                const: file
                              mediaType:
                                type: string
                                maxLength: 255
                                pattern: ^[\w!#$&^.+-]+\/[\w!#$&^.+-]+( *;[ -~]*)?$
                              data:
                                type: string
                                minLength: 1
                                description: The file in base64. It may have 10485760 bytes.
                              name:
                                type: string
                                maxLength: 255
                            required:
                              - type
                              - mediaType
                              - data
                            additionalProperties: false
              required:
                - agentRef
                - prompt
              additionalProperties: {}
            id:
              type: string
              allOf:
                - pattern: \S
                - pattern: ^[A-Za-z0-9_-]{1,128}$
            context:
              type: object
              properties: {}
              additionalProperties: {}
            priority:
              type: string
              enum:
                - high
                - normal
                - low
            conversationId:
              type: string
              maxLength: 256
              pattern: \S
            whenBusy:
              type: string
              enum:
                - queue
                - interrupt
                - join
                - skip
          required:
            - type
            - input
          additionalProperties: false
        - type: object
          properties:
            type:
              type: string
              const: ai:generate
            input:
              type: object
              properties:
                agentRef:
                  type: string
                  maxLength: 256
                  pattern: \S
                prompt:
                  anyOf:
                    - type: string
                      pattern: \S
                    - maxItems: 1000
                      type: array
                      items:
                        oneOf:
                          - type: object
                            properties:
                              type:
                                type: string
                                const: text
                              text:
                                type: string
                            required:
                              - type
                              - text
                            additionalProperties: false
                          - type: object
                            properties:
                              type:
                                type: string
                                const: file
                              mediaType:
                                type: string
                                maxLength: 255
                                pattern: ^[\w!#$&^.+-]+\/[\w!#$&^.+-]+( *;[ -~]*)?$
                              data:
                                type: string
                                minLength: 1
                                description: The file in base64. It may have 10485760 bytes.
                              name:
                                type: string
                                maxLength: 255
                            required:
                              - type
                              - mediaType
                              - data
                            additionalProperties: false
              required:
                - agentRef
                - prompt
              additionalProperties: {}
            id:
              type: string
              allOf:
                - pattern: \S
                - pattern: ^[A-Za-z0-9_-]{1,128}$
            context:
              type: object
              properties: {}
              additionalProperties: {}
            priority:
              type: string
              enum:
                - high
                - normal
                - low
            conversationId:
              not: {}
          required:
            - type
            - input
          additionalProperties: false
        - type: object
          properties:
            type:
              type: string
              const: workflow:run
            input:
              type: object
              properties:
                workflowRef:
                  type: string
                  maxLength: 256
                  pattern: \S
                workflow:
                  type: object
                  properties: {}
                  additionalProperties: {}
                board:
                  type: object
                  properties: {}
                  additionalProperties: {}
                maxSteps:
                  type: integer
                  minimum: 1
                  maximum: 9007199254740991
                maxTokens:
                  type: integer
                  minimum: 1
                  maximum: 9007199254740991
                deadlineSeconds:
                  type: number
                  exclusiveMinimum: 0
                  maximum: 315360000
                resume:
                  type: string
                  maxLength: 2048
                  pattern: \S
                resumeForce:
                  type: boolean
              additionalProperties: false
            id:
              type: string
              allOf:
                - pattern: \S
                - pattern: ^[A-Za-z0-9_-]{1,128}$
            context:
              type: object
              properties: {}
              additionalProperties: {}
            priority:
              type: string
              enum:
                - high
                - normal
                - low
            conversationId:
              not: {}
          required:
            - type
            - input
          additionalProperties: false
        - type: object
          properties:
            type:
              type: string
              const: process:start
            input:
              type: object
              properties:
                processRef:
                  type: string
                  maxLength: 256
                  pattern: \S
                processId:
                  type: string
                  maxLength: 256
                  pattern: \S
                variables:
                  type: object
                  properties: {}
                  additionalProperties: {}
              required:
                - processRef
              additionalProperties: false
            id:
              type: string
              allOf:
                - pattern: \S
                - pattern: ^[A-Za-z0-9_-]{1,128}$
            context:
              type: object
              properties: {}
              additionalProperties: {}
            priority:
              type: string
              enum:
                - high
                - normal
                - low
            conversationId:
              not: {}
          required:
            - type
            - input
          additionalProperties: false
        - type: object
          properties:
            type:
              type: string
              const: case:start
            input:
              type: object
              properties:
                caseRef:
                  type: string
                  maxLength: 256
                  pattern: \S
                variables:
                  type: object
                  properties: {}
                  additionalProperties: {}
              required:
                - caseRef
              additionalProperties: false
            id:
              type: string
              allOf:
                - pattern: \S
                - pattern: ^[A-Za-z0-9_-]{1,128}$
            context:
              type: object
              properties: {}
              additionalProperties: {}
            priority:
              type: string
              enum:
                - high
                - normal
                - low
            conversationId:
              not: {}
          required:
            - type
            - input
          additionalProperties: false
    ForkRequest:
      type: object
      properties:
        at:
          type: integer
          minimum: 1
          maximum: 9007199254740991
        id:
          type: string
          allOf:
            - pattern: \S
            - pattern: ^[A-Za-z0-9_-]{1,128}$
        ref:
          type: string
          maxLength: 256
          pattern: \S
        variables:
          type: object
          properties:
            agentRef:
              not: {}
            prompt:
              anyOf:
                - type: string
                  pattern: \S
                - maxItems: 1000
                  type: array
                  items:
                    oneOf:
                      - type: object
                        properties:
                          type:
                            type: string
                            const: text
                          text:
                            type: string
                        required:
                          - type
                          - text
                        additionalProperties: false
                      - type: object
                        properties:
                          type:
                            type: string
                            const: file
                          mediaType:
                            type: string
                            maxLength: 255
                            pattern: ^[\w!#$&^.+-]+\/[\w!#$&^.+-]+( *;[ -~]*)?$
                          data:
                            type: string
                            minLength: 1
                            description: The file in base64. It may have 10485760 bytes.
                          name:
                            type: string
                            maxLength: 255
                        required:
                          - type
                          - mediaType
                          - data
                        additionalProperties: false
          additionalProperties: {}
      required:
        - at
      additionalProperties: false
    SignalRequest:
      type: object
      properties:
        uri:
          type: string
          maxLength: 2048
          pattern: \S
        value: {}
        id:
          description: A run hears the signals with one id once. Choose one if you may retry.
          type: string
          allOf:
            - pattern: \S
            - pattern: ^[A-Za-z0-9_-]{1,128}$
        runId:
          description: Only this run and its descendants hear it.
          type: string
          pattern: \S
      required:
        - uri
      additionalProperties: false
    MessageRequest:
      type: object
      properties:
        name:
          type: string
          maxLength: 256
          pattern: \S
        correlationKey:
          anyOf:
            - type: string
              maxLength: 256
              pattern: \S
            - type: number
        variables:
          type: object
          properties: {}
          additionalProperties: {}
        id:
          description: A run takes the messages with one id once. Choose one if you may retry.
          type: string
          allOf:
            - pattern: \S
            - pattern: ^[A-Za-z0-9_-]{1,128}$
        runId:
          description: Only this run and its descendants get it.
          type: string
          pattern: \S
      required:
        - name
      additionalProperties: false
    CaseCommand:
      type: object
      properties:
        action:
          type: string
          enum:
            - start
            - raise
            - complete
            - disable
            - reenable
            - reactivate
            - terminate
            - set
        item:
          description: The id of a plan item.
          type: string
          maxLength: 256
        instance:
          description: By default, the oldest to which the action applies.
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        inputs:
          description: "With `start`: the inputs that the model leaves open."
          type: object
          properties: {}
          additionalProperties: {}
        variables:
          description: They are set first, and only if the action applies.
          type: object
          properties: {}
          additionalProperties: {}
        id:
          description: A case answers the commands with one id once. Choose one if you may retry.
          type: string
          pattern: ^[A-Za-z0-9_-]{1,128}$
      required:
        - action
      additionalProperties: false
    ChatRequest:
      type: object
      properties:
        id:
          type: string
          maxLength: 256
          pattern: \S
          description: The conversation's id.
        messages:
          minItems: 1
          type: array
          items:
            type: object
            properties:
              id:
                type: string
                maxLength: 256
                pattern: \S
                description: The same message sent again is the same run.
              role:
                type: string
              parts:
                type: array
                items:
                  type: object
                  properties:
                    type:
                      type: string
                  required:
                    - type
                  additionalProperties: {}
                description: Those of the types `text` and `file` count. A file has a base64 `data:` URL as its `url`.
            required:
              - id
              - role
              - parts
            additionalProperties: {}
          description: Only the last is read, and it must be the user's.
        trigger:
          type: string
          enum:
            - submit-message
            - regenerate-message
        messageId:
          description: Set by a client that sends a message again, or has edited it.
          type:
            - string
            - "null"
        context:
          type: object
          properties: {}
          additionalProperties: {}
        input:
          description: Inputs for the agent's instruction.
          type: object
          properties:
            agentRef:
              not: {}
            prompt:
              not: {}
          additionalProperties: {}
        whenBusy:
          description: "`join` by default."
          type: string
          enum:
            - queue
            - interrupt
            - join
            - skip
        priority:
          type: string
          enum:
            - high
            - normal
            - low
      required:
        - id
        - messages
      additionalProperties: false
    TokenRequest:
      oneOf:
        - type: object
          properties:
            grant_type:
              type: string
              const: authorization_code
            code:
              type: string
              minLength: 1
            code_verifier:
              type: string
              minLength: 1
            redirect_uri:
              type: string
              minLength: 1
          required:
            - grant_type
            - code
            - code_verifier
            - redirect_uri
          additionalProperties: false
        - type: object
          properties:
            grant_type:
              type: string
              const: refresh_token
            refresh_token:
              type: string
              minLength: 1
          required:
            - grant_type
            - refresh_token
          additionalProperties: false
    TriggerRequest:
      type: object
      properties:
        id:
          description: The id of the run. Choose one if you may retry.
          type: string
          allOf:
            - pattern: \S
            - pattern: ^[A-Za-z0-9_-]{1,128}$
      additionalProperties: false
    ErasureRequest:
      type: object
      properties:
        context:
          type: object
          propertyNames:
            type: string
          additionalProperties:
            anyOf:
              - type: string
                description: It is compared as text.
              - type: number
                description: It is compared as text.
              - type: boolean
                description: It is compared as text.
          description: A run is erased if its context has all of these members. Each is the tenant or a search key.
      required:
        - context
      additionalProperties: false
    PauseRequest:
      type: object
      properties:
        target:
          type: string
          maxLength: 2048
          description: "`agent:NAME`, `provider:NAME`, `run:ID`, a namespace, or `namespace:operation`."
        reason:
          type: string
          maxLength: 4096
      required:
        - target
      additionalProperties: false
    DefinitionFile:
      type: object
      properties:
        file:
          type: string
          maxLength: 4096
          description: Its name tells the definition's kind.
        source:
          type: string
        files:
          type: object
          additionalProperties:
            anyOf:
              - type: string
              - type: object
                properties:
                  type:
                    type: string
                    const: file
                  mediaType:
                    type: string
                  data:
                    type: string
                    description: In base64.
                required:
                  - type
                  - mediaType
                  - data
          description: A skill's other files, by their paths below its folder.
        stage:
          description: Stores the version without making it current.
          type: boolean
      required:
        - file
        - source
      additionalProperties: false
    Approval:
      type: object
      properties:
        comment:
          type: string
          maxLength: 4096
        revision:
          description: The decision is refused unless the task is at this revision. It is needed once the call was edited.
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        args:
          description: In `before` mode, the arguments that the call is to have instead. They must fit the task's schema.
          type: object
          properties: {}
          additionalProperties: {}
      additionalProperties: false
    Reassignment:
      type: object
      properties:
        groups:
          minItems: 1
          maxItems: 100
          type: array
          items:
            type: string
            maxLength: 256
            pattern: \S
        comment:
          type: string
          maxLength: 4096
      required:
        - groups
      additionalProperties: false
    Rejection:
      type: object
      properties:
        comment:
          type: string
          maxLength: 4096
        revision:
          description: The decision is refused unless the task is at this revision. It is needed once the call was edited.
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
      additionalProperties: false
    Reply:
      type: object
      properties:
        comment:
          type: string
          maxLength: 4096
        revision:
          description: The decision is refused unless the task is at this revision. It is needed once the call was edited.
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        value:
          description: The answer, or the result of the call. It must fit the task's schema.
      required:
        - value
      additionalProperties: false
    Problem:
      type: object
      properties:
        type:
          type: string
        title:
          type: string
        status:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        code:
          type: string
        detail:
          type: string
      required:
        - type
        - title
        - status
        - code
        - detail
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
