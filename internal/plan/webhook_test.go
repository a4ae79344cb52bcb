package plan

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"rote.dev/rote/api/v1alpha1"
)

func TestAnEventIsTriedABoundedNumberOfTimes(t *testing.T) {
	run, now := &v1alpha1.Run{Status: v1alpha1.RunStatus{Phase: v1alpha1.PhaseFailed}}, time.Unix(1_800_000_000, 999)
	Announce(run, now)
	Announce(run, now)
	for i := 0; WebhookPending(run); i++ {
		d := NextDelivery(run)
		ClusterPace.Record(d, Try{Problem: "down"}, now)
		if i < len(ClusterPace) && TryTime(d).Sub(now) < ClusterPace[i] {
			t.Fatalf("try %d is followed by another at %s", i+1, TryTime(d))
		}
	}
	all := Deliveries(run)
	if len(all) != 1 || all[0].State != v1alpha1.DeliveryFailed || all[0].Tries != 12 || all[0].NextTryTime != nil {
		t.Fatalf("got %+v", all)
	}

	id := all[0].ID
	run.Annotations = map[string]string{v1alpha1.AnnotationResend: strings.Repeat("long", 1000)}
	if !WebhookPending(run) {
		t.Error("a resend that is asked for does not keep the Run")
	}
	Resend(run, now)
	d := NextDelivery(run)
	ClusterPace.Record(d, Try{Problem: "busy", RetryAfter: 1000 * time.Hour}, now)
	if wait := TryTime(d).Sub(now); ResendAsked(run) || d.ID != id || d.Tries != 1 || wait < 8*time.Hour || wait > 9*time.Hour {
		t.Errorf("got %+v", d)
	}
}

func TestManyQuestionsPushOutSettledEventsFirst(t *testing.T) {
	run, now := &v1alpha1.Run{}, time.Now()
	for i := range 100 {
		Await(run, &v1alpha1.Waiting{ID: fmt.Sprint(i)}, now)
		if Announce(run, now); i > 0 {
			ClusterPace.Record(FindDelivery(run, EventID(run, &run.Status)), Try{}, now)
		}
	}
	if all := Deliveries(run); len(all) != maxDeliveries || NextDelivery(run).Waiting.ID != "0" || all[len(all)-1].Waiting.ID != "99" {
		t.Errorf("got %+v", all)
	}
}

func TestSigningKeysAreLongAndBase64(t *testing.T) {
	key := "whsec_" + strings.Repeat("abcd", 8)
	for text, want := range map[string]int{
		key + "\n": 1, key + "\n" + key[6:]: 2, "": 0, "whsec_": 0, "whsec_abcd": 0, key + " not-a-key": 0, strings.Repeat(key+" ", 5): 0,
	} {
		if got := signingKeys(text); len(got) != want {
			t.Errorf("%q gives %d keys, want %d", text, len(got), want)
		}
	}
}
