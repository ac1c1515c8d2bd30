/* From an answer at every hop to one for each event. */
#ifndef TT_HEAD_EVENTS_H
#define TT_HEAD_EVENTS_H

#include "answer.h"
#include "burst.h"

static inline void tt_forget_events(const tt_model *model, tt_burst *burst, tt_tally *tallies)
{
    burst->hops = burst->resting = 0;
    burst->answered = false;
    for (int c = 0; c < TT(classes); c++) {
        tallies[c].evidence = 0;
        tallies[c].smooth = 0;
    }
}

TT_INLINE uint16_t tt_threshold(const tt_model *model, const tt_burst *burst) { return (uint16_t)(burst->threshold != 0 ? burst->threshold : TT(enough)); }

TT_INLINE void tt_set_threshold(tt_burst *burst, uint16_t threshold) { burst->threshold = (uint16_t)(threshold + (threshold == 0)); }

/* Takes a hop's probabilities into the smoothed ones. An idle hop has no `outputs`. */
static inline void tt_smooth(const tt_model *model, tt_tally *tallies, tt_head head, const int32_t *outputs, int winner)
{
    tt_shares shares = {outputs, winner, 1, 0};
    if (outputs) tt_share(model, head, outputs, winner, &shares);
    for (int c = 0; c < TT(classes); c++) {
        const uint32_t old = tallies[c].smooth;
        unsigned share = 0;
        if (outputs) share = tt_probability(model, head, &shares, c) ^ (c == TT(background) ? 65535u : 0u);
        tallies[c].smooth = (uint16_t)(((old << TT(smoothing)) - old + share) >> TT(smoothing));
    }
}

/* While some event is likely, a burst adds up each class's smoothed probability. It is answered once: this
 * then returns true, with the event's class and confidence. */
static inline bool tt_decode(const tt_model *model, tt_burst *burst, tt_tally *tallies, int *class_index, uint16_t *confidence)
{
    if (burst->resting > 0) {
        burst->resting--;
        return false;
    }
    const bool is_active = !tt_below((unsigned)tallies[TT(background)].smooth >> 8, TT(active));
    const bool counts = is_active && burst->hops < 65535u;
    int leader = TT(background); /* which has no evidence */
    if (counts) burst->hops++;
    for (int c = 0; c < TT(classes); c++) {
        if (counts && c != TT(background)) tallies[c].evidence += tallies[c].smooth;
        if (tallies[c].evidence > tallies[leader].evidence) leader = c;
    }
    const uint32_t evidence = tallies[leader].evidence >> 12;
    const bool is_event = evidence >= tt_threshold(model, burst);
    const bool is_over = !is_active || (is_event && tt_below((unsigned)tallies[leader].smooth >> 8, TT(fade)));
    const bool is_due = is_event && !burst->answered && (is_over || !tt_below(evidence, TT(ample)));
    if (is_due) {
        *class_index = leader;
        *confidence = (uint16_t)tt_quotient(tallies[leader].evidence, burst->hops);
        burst->answered = true;
    }
    if (is_over) {
        burst->resting = (uint16_t)(burst->answered ? TT(rest) : 0u);
        burst->hops = 0;
        burst->answered = false;
        for (int c = 0; c < TT(classes); c++) tallies[c].evidence = 0;
    }
    return is_due;
}

/* Takes a hop's answer. Movement that is out of range ends a burst, and nothing is announced. */
TT_INLINE bool tt_push_event(const tt_model *model, tt_burst *burst, tt_tally *tallies, tt_head head, const int32_t *outputs, int winner,
                             int *class_index, uint16_t *confidence)
{
    if (winner == TT_INVALID) return false;
    if (winner == TT_UNKNOWN && outputs) {
        tt_forget_events(model, burst, tallies);
        return false;
    }
    tt_smooth(model, tallies, head, outputs, winner);
    return tt_decode(model, burst, tallies, class_index, confidence);
}

#endif
