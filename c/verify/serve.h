/* The device's half of `tinytwin verify`. */
#ifndef TT_VERIFY_SERVE_H
#define TT_VERIFY_SERVE_H

#include "../head/answer.h"
#include "frames.h"

enum { TT_HELLO = 1, TT_FLOATS, TT_INTEGERS, TT_RESTART, TT_ASK_COSTS };
enum { TT_IDENTITY = 101, TT_ANSWER, TT_PENDING, TT_FAILURE, TT_COSTS };

/* What a row or a sample came to. Only firmware that measures itself sets the costs. */
typedef struct {
    tt_answer answer;
    int event; /* its class, or negative */
    uint16_t confidence;
    uint32_t ticks, stack_bytes;
} tt_outcome;

/* The firmware's part. */
typedef struct {
    void *self;
    /* Takes a row or a sample, and returns what a push does. With no `readings`, it starts afresh. */
    int (*take)(void *self, const void *readings, bool are_floats, tt_outcome *outcome);
    void (*transmit)(uint8_t octet);
    uint32_t *request;
    size_t room; /* its words: two more than the readings that it can hold */
    const uint32_t *costs; /* the four words of that reply, or null */
} tt_server;

static inline void tt_put_outcome(const tt_model *model, tt_frame *frame, const tt_outcome *outcome, uint32_t sample)
{
    const tt_answer *const answer = &outcome->answer;
    const tt_head head = tt_head_of(model, answer->idle);
    tt_put(frame, outcome->ticks);
    tt_put(frame, outcome->stack_bytes);
    tt_put(frame, answer->class_index < 0 ? UINT32_C(0xFFFFFFFF) : (uint32_t)answer->class_index);
    tt_put(frame, answer->unknown);
#if TT_HAS_VALUE
    if (TT(head) == TT_REGRESSION) tt_put(frame, tt_bits(tt_value(model, answer->outputs)));
#endif
    for (size_t at = 0; at < tt_output_count(model, head); at++) tt_put(frame, (uint32_t)answer->outputs[at]);
#if TT_HAS_CLASSES
    tt_shares shares;
    tt_share(model, head, answer->outputs, answer->class_index < 0 ? 0 : answer->class_index, &shares);
    for (int c = 0; c < head.classes; c++) tt_put(frame, answer->class_index < 0 ? 0u : tt_probability(model, head, &shares, c));
#endif
    if (TT(has_events)) {
        tt_put(frame, sample);
        tt_put(frame, (uint32_t)(int32_t)outcome->event);
        tt_put(frame, outcome->confidence);
    }
}

static const uint8_t tt_complaint[] TT_FLASH = "a request was damaged on its way";

/* Takes a byte from the host, and replies if it ends a request. */
static inline void tt_serve(const tt_model *model, tt_link *link, const tt_server *server, unsigned octet)
{
    const size_t len = tt_receive(link, server->request, server->room, octet), width = TT(channels);
    if (len == 0) return;
    const uint32_t kind = server->request[0];
    tt_frame frame = {server->transmit, 0};
    tt_outcome outcome;
    int status = TT_INVALID;
    outcome.event = -1;
    outcome.confidence = 0;
    outcome.ticks = outcome.stack_bytes = 0;
    if (kind == TT_RESTART) {
        link->samples = 0;
        status = server->take(server->self, NULL, false, &outcome);
    } else if ((kind == TT_FLOATS || kind == TT_INTEGERS) && (len - 1) % width == 0) {
        status = TT_WAITING;
        for (size_t at = 1; at < len && status == TT_WAITING; at += width, link->samples++) {
            status = server->take(server->self, server->request + at, kind == TT_FLOATS, &outcome);
        }
    }

    if (status == TT_READY) {
        tt_begin(&frame, TT_ANSWER);
        tt_put_outcome(model, &frame, &outcome, link->samples - 1);
    } else if (status == TT_WAITING) {
        tt_begin(&frame, TT_PENDING);
    } else if (kind == TT_HELLO) {
        tt_begin(&frame, TT_IDENTITY);
        tt_put(&frame, 1); /* the protocol's version */
        tt_put(&frame, TT(checksum));
        tt_put(&frame, (uint32_t)server->room - 2);
        tt_put(&frame, 0); /* the ticks and the stack that loading took */
        tt_put(&frame, 0);
    } else if (kind == TT_ASK_COSTS && server->costs) {
        tt_begin(&frame, TT_COSTS);
        for (int at = 0; at < 4; at++) tt_put(&frame, server->costs[at]);
    } else {
        tt_begin(&frame, TT_FAILURE);
        for (size_t at = 0; at + 1 < sizeof tt_complaint; at++) tt_put_byte(&frame, tt_read_u8(tt_complaint + at));
    }
    tt_finish(&frame);
}

#endif
