/* The device's half of `tinytwin send`. */
#include "../tinytwin_update.h"
#include "../verify/frames.h"

enum { TT_DAMAGED, TT_ASK_SLOTS = 6, TT_BEGIN, TT_PIECE, TT_FINISH };
enum { TT_FAILURE = 104, TT_SLOTS = 106, TT_OUTCOME };

bool tinytwin_updater_start(tinytwin_updater *updater, tinytwin_slots *slots, uint32_t *request, size_t room)
{
    updater->slots = slots;
    updater->request = request;
    updater->room = room;
    updater->len = updater->link.len = 0;
    updater->link.escaped = false;
    return room >= 4;
}

/* The last word may be padded. A piece that came before is not written again. */
static tinytwin_update_error tt_take_piece(tinytwin_slots *slots, uint32_t offset, const uint32_t *words, size_t count)
{
    if (slots->state != TT_SLOTS_RECEIVING || offset > slots->received) return TINYTWIN_UPDATE_OUT_OF_ORDER;
    tinytwin_update_error error = TINYTWIN_UPDATE_OK;
    for (size_t at = slots->received - offset; !error && at < 4 * count && slots->received < slots->len; at++) {
        const uint8_t octet = (uint8_t)(words[at / 4] >> at % 4 * 8);
        error = tinytwin_slots_write(slots, &octet, 1);
    }
    return error;
}

/* It repeats the request's first two words, so that a late reply is not taken for another's. */
static void tt_reply(tt_frame *frame, const tinytwin_updater *updater, tinytwin_update_error error)
{
    const bool has_figures = error >= TINYTWIN_UPDATE_OTHER_INPUTS;
    tt_begin(frame, TT_OUTCOME);
    tt_put(frame, updater->request[0]);
    tt_put(frame, updater->request[1]);
    tt_put(frame, (uint32_t)error);
    tt_put(frame, has_figures ? updater->slots->needed : 0);
    tt_put(frame, has_figures ? updater->slots->got : 0);
}

tinytwin_heard tinytwin_updater_receive(tinytwin_updater *updater, uint8_t received, void (*transmit)(uint8_t octet))
{
    const size_t len = updater->len = tt_receive(&updater->link, updater->request, updater->room, received);
    if (len == 0) return TINYTWIN_HEARD_NOTHING;
    const uint32_t *const request = updater->request, kind = request[0];
    if (kind != TT_DAMAGED && (kind < TT_ASK_SLOTS || kind > TT_FINISH)) return TINYTWIN_HEARD_OTHER;

    tinytwin_slots *const slots = updater->slots;
    tinytwin_heard heard = TINYTWIN_HEARD_NOTHING;
    tt_frame frame = {transmit, 0};
    if (kind == TT_ASK_SLOTS) {
        tt_begin(&frame, TT_SLOTS);
        tt_put(&frame, 1); /* the protocol's version */
        tt_put(&frame, tinytwin_slots_checksum(slots));
        tt_put(&frame, (uint32_t)updater->room - 3);
        tt_put(&frame, slots->names);
    } else if (kind == TT_BEGIN && len == 2) {
        tt_reply(&frame, updater, tinytwin_slots_begin(slots, request[1]));
    } else if (kind == TT_PIECE && len >= 2) {
        tt_reply(&frame, updater, tt_take_piece(slots, request[1], request + 2, len - 2));
    } else if (kind == TT_FINISH && len == 2 && slots->state != TT_SLOTS_RECEIVING) {
        /* The host repeats a request whose reply was lost. */
        const bool is_done = request[1] != 0 && request[1] == tinytwin_slots_checksum(slots);
        tt_reply(&frame, updater, is_done ? TINYTWIN_UPDATE_OK : TINYTWIN_UPDATE_OUT_OF_ORDER);
    } else if (kind == TT_FINISH && len == 2) {
        const tinytwin_update_error error = tinytwin_slots_finish(slots);
        tt_reply(&frame, updater, error);
        if (!error) heard = TINYTWIN_HEARD_UPDATE;
    } else {
        tt_begin(&frame, TT_FAILURE);
        for (const char *letter = "a request was damaged on its way"; *letter; letter++) tt_put_byte(&frame, (uint8_t)*letter);
    }
    tt_finish(&frame);
    return heard;
}

void tinytwin_updater_pass_on(const tinytwin_updater *updater, void (*receive)(uint8_t octet))
{
    tt_frame frame = {receive, 0};
    tt_begin(&frame, updater->request[0]);
    for (size_t at = 1; at < updater->len; at++) tt_put(&frame, updater->request[at]);
    tt_finish(&frame);
}
