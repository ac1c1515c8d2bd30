/* The least that answers `tinytwin verify`, around an exported header. */
#include "board/board.h"
#include "model.h"

int main(void)
{
    static model_verifier verifier;
    for (;;) model_verify(&verifier, uart_read(), uart_write);
}
