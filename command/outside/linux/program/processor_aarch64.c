#include <string.h>
#include <sys/user.h>

#include "command/outside/linux/program/processor.h"

const Elf64_Half ls_own_machine = EM_AARCH64;

static uintptr_t signed_bits(uint32_t value, unsigned count)
{
    uintptr_t sign = 1UL << (count - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* adrp and add form an address, and ldr or ldp load from there. */
bool ls_accessor_variables(const uint8_t code[LS_ACCESSOR_SIZE], uintptr_t address,
                           uintptr_t variables[2])
{
    uintptr_t value[32] = {0};
    size_t found = 0;
    for (size_t at = 0; found < 2 && at < LS_ACCESSOR_SIZE; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, code + at, sizeof word);
        uintptr_t base = value[word >> 5 & 31], immediate = word >> 10 & 0xfff;
        if ((word & 0x9f000000) == 0x90000000) {
            uintptr_t pages = signed_bits((word >> 3 & ~3U) | (word >> 29 & 3), 21);
            value[word & 31] = ls_align_down(address + at, 4096) + pages * 4096;
        } else if ((word & 0xff800000) == 0x91000000) {
            value[word & 31] = base + (word >> 22 & 1 ? immediate << 12 : immediate);
        } else if ((word & 0xffc00000) == 0xf9400000) {
            variables[found++] = base + immediate * sizeof base;
        } else if ((word & 0xffc00000) == 0xa9400000 && !found) {
            variables[0] = base + signed_bits(word >> 15, 7) * sizeof base;
            variables[1] = variables[0] + sizeof base;
            found = 2;
        }
    }
    return found == 2;
}

void ls_thread_from_status(struct ls_stopped_thread *thread, const struct elf_prstatus *status)
{
    struct user_regs_struct r;
    memcpy(&r, status->pr_reg, sizeof r);
    thread->registers = (struct ls_registers){.pc = r.pc};
    memcpy(thread->registers.value, r.regs, sizeof r.regs);
    thread->registers.value[LS_REGISTER_SP] = r.sp;
}

void ls_thread_from_note(struct ls_stopped_thread *thread, Elf64_Word type, struct ls_bytes note)
{
    if (type == NT_ARM_TLS && note.size >= sizeof thread->thread_pointer)
        memcpy(&thread->thread_pointer, note.data, sizeof thread->thread_pointer);
    if ((type == NT_ARM_SVE || type == NT_FPREGSET) && note.size > thread->vector_registers.size)
        thread->vector_registers = note;
}
