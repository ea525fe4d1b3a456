/* Keeps the variables of the static archive together, so that a check can leave them out. */
SECTIONS {
    .data.rel.ro : { *(.data.rel.ro .data.rel.ro.*) }
    .data.leakscan : {
        HIDDEN(ls_data_start = .);
        *(.data .data.*)
        HIDDEN(ls_data_end = .);
    }
    .bss.leakscan : {
        HIDDEN(ls_bss_start = .);
        *(.bss .bss.*)
        HIDDEN(ls_bss_end = .);
    }
}
