# `pawl publish --tools --namespaces kit` registers these, and tools.go serves them.
externalTools:
  kit:
    shout:
      description: Gives a text in capitals.
      input: { type: object, properties: { text: { type: string } }, required: [text] }
    pause:
      description: Waits, and gives the key of the call.
      input: { type: object, properties: { seconds: { type: number, minimum: 0 } }, required: [seconds] }
