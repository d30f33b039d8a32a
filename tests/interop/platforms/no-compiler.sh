#!/bin/sh
# Stands in for a platform's C compiler and archiver, whose products a type check never reads. It leaves them empty.
for word; do
    case $word in
        -Fo*) : >"${word#-Fo}" ;;
        -out:*) : >"${word#-out:}" ;;
        /*.o | /*.a) [ -e "$word" ] || : >"$word" ;;
    esac
done
