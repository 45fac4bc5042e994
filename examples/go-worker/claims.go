package main

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"
)

const receiptWait = 5 * time.Second

// claim says whether this delivery is the only one that may make the call. It asks until it has an answer or
// ctx ends, because a claim that is granted and not used becomes a question for a person.
func (w *worker) claim(ctx context.Context, job *CallJob, inputSubject string) bool {
	random := make([]byte, 16)
	must(rand.Read(random))
	claimant := hex.EncodeToString(random)
	replyTo := "receipt." + claimant
	receipts := make(chan *nats.Msg, 1)
	defer must(w.conn.ChanSubscribe("pawl.signal."+replyTo, receipts)).Unsubscribe()

	claim := &ClaimCall{EffectId: job.EffectId, Attempt: job.Attempt, By: claimant}
	input := &ReducerJob{RunId: job.RunId, ReplyTo: &replyTo, Input: &ReducerJob_ClaimCall{claim}}
	for w.report(ctx, inputSubject+".claim."+claimant, input) == nil {
		select {
		case message := <-receipts:
			var receipt Receipt
			if proto.Unmarshal(message.Data, &receipt) == nil {
				return receipt.Refusal == nil && ctx.Err() == nil
			}
		case <-time.After(receiptWait):
		case <-ctx.Done():
			return false
		}
	}
	return false
}
