/* The printf subset behind ls_print() and ls_format(). */
#include <string.h>

#include "scanner/base/output.h"

/* Either an output or a bounded string. */
struct target {
    struct ls_output *out;
    char *text;
    size_t size, length;
};

struct conversion {
    bool left, plus, zeros, wide;
    int width, precision;
};

static void put(struct target *target, const char *data, size_t size)
{
    if (target->out)
        ls_write(target->out, data, size);
    else if (target->length < target->size)
        memcpy(target->text + target->length, data, ls_min(size, target->size - target->length));
    target->length += size;
}

static void pad(struct target *target, char filler, long count)
{
    while (count-- > 0)
        put(target, &filler, 1);
}

static void put_field(struct target *target, const struct conversion *how, const char *prefix,
                      const char *body, size_t length)
{
    long room = how->width - (long)(strlen(prefix) + length);
    if (!how->left && !how->zeros)
        pad(target, ' ', room);
    put(target, prefix, strlen(prefix));
    if (!how->left && how->zeros)
        pad(target, '0', room);
    put(target, body, length);
    if (how->left)
        pad(target, ' ', room);
}

static void put_number(struct target *target, const struct conversion *how, const char *prefix,
                       uint64_t value, unsigned base)
{
    char digits[20];
    size_t first = sizeof digits;
    do
        digits[--first] = "0123456789abcdef"[value % base];
    while (value /= base);
    put_field(target, how, prefix, digits + first, sizeof digits - first);
}

static int read_count(const char **format, va_list *arguments)
{
    if (**format == '*') {
        ++*format;
        return va_arg(*arguments, int);
    }
    int count = 0;
    for (; **format >= '0' && **format <= '9'; ++*format)
        count = count * 10 + (**format - '0');
    return count;
}

static struct conversion read_conversion(const char **format, va_list *arguments)
{
    struct conversion how = {.precision = -1};
    for (; **format == '-' || **format == '+' || **format == '0'; ++*format) {
        how.left |= **format == '-';
        how.plus |= **format == '+';
        how.zeros |= **format == '0';
    }
    how.width = read_count(format, arguments);
    if (how.width < 0) {
        how.left = true;
        how.width = -how.width;
    }
    if (**format == '.') {
        ++*format;
        how.precision = read_count(format, arguments);
    }
    for (; **format == 'l' || **format == 'z'; ++*format)
        how.wide = true;
    return how;
}

static void convert(struct target *target, char kind, const struct conversion *how,
                    va_list *arguments)
{
    if (kind == 's') {
        const char *text = va_arg(*arguments, const char *);
        put_field(target, how, "", text,
                  how->precision < 0 ? strlen(text) : strnlen(text, (size_t)how->precision));
    } else if (kind == 'd') {
        int64_t value = how->wide ? va_arg(*arguments, int64_t) : va_arg(*arguments, int);
        const char *positive = how->plus ? "+" : "";
        put_number(target, how, value < 0 ? "-" : positive,
                   value < 0 ? -(uint64_t)value : (uint64_t)value, 10);
    } else if (kind == 'u' || kind == 'x') {
        uint64_t value = how->wide ? va_arg(*arguments, uint64_t) : va_arg(*arguments, unsigned);
        put_number(target, how, "", value, kind == 'u' ? 10 : 16);
    } else if (kind == 'p') {
        put_number(target, how, "0x", (uintptr_t)va_arg(*arguments, void *), 16);
    } else {
        char letter = (char)(kind == 'c' ? va_arg(*arguments, int) : kind);
        put_field(target, how, "", &letter, 1);
    }
}

static void expand(struct target *target, const char *format, va_list given)
{
    va_list arguments;
    va_copy(arguments, given);
    while (*format) {
        size_t literal = strcspn(format, "%");
        put(target, format, literal);
        format += literal;
        if (*format) {
            format++;
            struct conversion how = read_conversion(&format, &arguments);
            if (*format)
                convert(target, *format++, &how, &arguments);
        }
    }
    va_end(arguments);
}

void ls_vprint(struct ls_output *out, const char *format, va_list arguments)
{
    expand(&(struct target){.out = out}, format, arguments);
}

size_t ls_vformat(char *text, size_t size, const char *format, va_list arguments)
{
    struct target target = {.text = text, .size = size};
    expand(&target, format, arguments);
    if (size)
        text[ls_min(target.length, size - 1)] = '\0';
    return target.length;
}

size_t ls_format(char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = ls_vformat(text, size, format, arguments);
    va_end(arguments);
    return length;
}
