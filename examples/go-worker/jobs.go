package main

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"
)

const (
	mostDeliveries = 3
	defaultTimeout = 300 * time.Second
)

// take keeps a job's lease alive, and acknowledges the job only once its outcome is stored.
func (w *worker) take(working context.Context, message *nats.Msg) {
	done := make(chan error)
	go func() { done <- w.handle(working, message) }()
	heartbeat := time.NewTicker(*lease / 3)
	defer heartbeat.Stop()
	// If one of these words is lost, the job comes back when its lease lapses.
	for {
		select {
		case <-heartbeat.C:
			_ = message.InProgress()
		case err := <-done:
			if err == nil {
				_ = message.Ack()
			} else {
				log.Printf("handing back %s: %v", message.Subject, err)
				_ = message.NakWithDelay(time.Second)
			}
			return
		}
	}
}

func (w *worker) handle(working context.Context, message *nats.Msg) error {
	if isStray(message.Data) {
		return nil
	}
	deliveries := must(message.Metadata()).NumDelivered
	job := &CallJob{}
	if proto.Unmarshal(message.Data, job) != nil || job.ToolCall == nil {
		letter := &DeadLetter{Source: queue, Reason: "It is no tool call.", Content: &DeadLetter_Body{message.Data}}
		_, err := w.js.Publish("pawl.dead-letter", must(proto.Marshal(letter)))
		return err
	}
	subject := fmt.Sprintf("pawl.queue.reducer.inputs.%s.%s.%d", job.RunId, job.EffectId, job.Attempt)

	settle, err := w.attempt(working, job, message.Subject, subject, deliveries)
	switch {
	case err != nil:
		return err
	case settle != nil:
		settle.EffectId, settle.Attempt = job.EffectId, job.Attempt
		result := &ReducerJob{RunId: job.RunId, Input: &ReducerJob_Settle{settle}}
		if turn := job.Scheduling; turn != nil {
			result.Scheduling = &Scheduling{Priority: turn.Priority, Tenant: turn.Tenant}
		}
		return w.report(working, subject+".settle", result)
	case deliveries > 1:
		repair := &ReducerJob_Repair{&Repair{EffectId: job.EffectId, Attempt: job.Attempt}}
		return w.report(working, fmt.Sprintf("%s.repair.%d", subject, deliveries), &ReducerJob{RunId: job.RunId, Input: repair})
	}
	return nil
}

// attempt gives no Settle if the call has its result already, is no longer wanted, or was claimed by another.
func (w *worker) attempt(working context.Context, job *CallJob, jobSubject, inputSubject string, deliveries uint64) (*Settle, error) {
	ctx, cancel := context.WithCancel(working)
	defer cancel()
	w.inFlight.Store(job, cancel)
	defer w.inFlight.Delete(job)

	// The reducer removes the job before the result, so looking in this order cannot miss a result.
	if settled, err := w.holds("PAWL_REDUCER", inputSubject+".settle"); settled || err != nil {
		return nil, err
	}
	if wanted, err := w.holds("PAWL_TOOL", jobSubject); !wanted {
		return nil, err
	}
	if deliveries > mostDeliveries {
		return failed("WORKER_LOST", "Three workers in a row took this call and gave no result.", Retry_RETRY_SLOW), nil
	}
	call := job.ToolCall
	decoded, err := w.decode(call.Args)
	if err != nil {
		return nil, err
	}
	args, _ := decoded.(map[string]any)
	if call.MustNotRepeat {
		if granted := w.claim(ctx, job, inputSubject); !granted {
			return nil, working.Err()
		}
	}
	run, known := tools[call.Tool]
	if !known {
		settle := failed("TOOL_FAILED", "This worker does not have "+call.Tool+".", Retry_RETRY_TRANSIENT)
		settle.SafeToRepeat = true
		return settle, nil
	}

	log.Printf("calling %s with the key %s", call.Tool, call.IdempotencyKey)
	limit := defaultTimeout
	if call.TimeoutSeconds != nil {
		limit = time.Duration(*call.TimeoutSeconds * float64(time.Second))
	}
	timed, stopTiming := context.WithTimeout(ctx, limit)
	defer stopTiming()
	result, failure, err := run(timed, args, call.IdempotencyKey)
	switch {
	case err != nil && ctx.Err() != nil:
		log.Printf("aborted %s", call.IdempotencyKey)
		return nil, working.Err()
	case err != nil && timed.Err() != nil:
		return failed("TOOL_TIMEOUT", fmt.Sprintf("%s did not end within %v.", call.Tool, limit), Retry_RETRY_TRANSIENT), nil
	case err != nil:
		return failed("TOOL_FAILED", err.Error(), Retry_RETRY_TRANSIENT), nil
	case failure != nil:
		return &Settle{Outcome: &Settle_Error{failure}}, nil
	}
	value, err := w.encode(job.RunId, result)
	return &Settle{Outcome: &Settle_Value{value}}, err
}

func failed(code, message string, retry Retry) *Settle {
	// Protobuf refuses a string that is not UTF-8.
	failure := &Failure{Code: code, Message: strings.ToValidUTF8(fmt.Sprintf("%.4096s", message), "?")}
	return &Settle{Outcome: &Settle_Error{failure}, Retry: retry}
}

// report goes on trying, since handing the job back would mean making the call again.
func (w *worker) report(working context.Context, subject string, input *ReducerJob) error {
	body, err := proto.Marshal(input)
	if err != nil {
		return err
	}
	for {
		_, err := w.js.Publish(subject, body)
		if err != nil && strings.Contains(err.Error(), "maximum messages per subject exceeded") {
			if stored, _ := w.holds("PAWL_REDUCER", subject); stored {
				return nil
			}
		}
		if err == nil || working.Err() != nil {
			return err
		}
		time.Sleep(250 * time.Millisecond)
	}
}
