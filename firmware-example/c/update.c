/* Takes models of READINGS readings a row from `tinytwin send`, and answers `tinytwin verify` with the newest. */
#include "board/board.h"
#include "board/flash.h"
#include "tinytwin_update.h"

#ifndef READINGS
#define READINGS 4
#endif
#define COUNT(array) (sizeof array / sizeof array[0])

extern const uint8_t _model_slot_start[], _model_slot_end[];

static int32_t work[512];
static uint32_t unit[4];
static uint32_t request[3 + 64 + READINGS], row[2 + READINGS];

static tinytwin_flash flash = {
    .erase = flash_erase, .write = flash_write, .view = flash_view, .sector_size = FLASH_SECTOR, .unit = unit, .unit_size = sizeof unit,
    .guard = tinytwin_guard_needless};
static const tinytwin_fit fit = {.work = work, .work_len = COUNT(work), .readings = READINGS};

static tinytwin_slots slots;
static tinytwin_updater updater;
static tinytwin_model model;
static tinytwin_verifier verifier;

static void verify(uint8_t octet) { tinytwin_verify(&verifier, octet, uart_write); }

int main(void)
{
    flash.start = (uintptr_t)_model_slot_start;
    flash.size = (uintptr_t)_model_slot_end - flash.start;
    if (tinytwin_slots_start(&slots, &flash, &fit) || !tinytwin_updater_start(&updater, &slots, request, COUNT(request))) return 1;
    for (;;) {
        const bool has_model = !tinytwin_slots_load(&slots, &model) && !tinytwin_verifier_start(&verifier, &model, NULL, NULL, row, COUNT(row));
        tinytwin_heard heard;
        do {
            heard = tinytwin_updater_receive(&updater, uart_read(), uart_write);
            if (heard == TINYTWIN_HEARD_OTHER && has_model) tinytwin_updater_pass_on(&updater, verify);
        } while (heard != TINYTWIN_HEARD_UPDATE);
    }
}
