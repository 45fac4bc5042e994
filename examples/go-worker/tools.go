package main

import (
	"context"
	"strings"
	"time"
)

const namespace = "kit"

// A tool gives a value for JSON, or a Failure that goes to the model, or an error that is retried.
type tool func(ctx context.Context, args map[string]any, idempotencyKey string) (any, *Failure, error)

// Pawl has checked the arguments against pawl.yaml. Checking their types again guards against that being out of date.
var tools = map[string]tool{
	"kit:shout": func(_ context.Context, args map[string]any, _ string) (any, *Failure, error) {
		text, ok := args["text"].(string)
		if !ok {
			return nil, &Failure{Code: "TOOL_INVALID_ARGUMENTS", Message: "text must be a string."}, nil
		}
		return strings.ToUpper(text), nil, nil
	},

	"kit:pause": func(ctx context.Context, args map[string]any, key string) (any, *Failure, error) {
		seconds, ok := args["seconds"].(float64)
		if !ok || seconds < 0 {
			return nil, &Failure{Code: "TOOL_INVALID_ARGUMENTS", Message: "seconds must be 0 or more."}, nil
		}
		select {
		case <-time.After(time.Duration(seconds * float64(time.Second))):
			return key, nil, nil
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	},
}
