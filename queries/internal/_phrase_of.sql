-- A whole text to search for, without quotation marks around it or Chinese punctuation at its ends.
create macro _phrase_of(typed) as regexp_replace(
    regexp_replace(typed, '^[，、；。：？！]*([^，、；。：？！].*?)[，、；。：？！]*$', '\1'),
    '^(?:"([^"]+)"|“([^”]+)”|「([^」]+)」|『([^』]+)』|‘([^’]+)’|''([^'']+)''|《([^》]+)》)$', '\1\2\3\4\5\6\7'
);
