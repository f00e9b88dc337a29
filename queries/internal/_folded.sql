-- A text as searches compare it: in lower case, with composed accents, and with plain forms for full-width ones.
-- Each character keeps the place that it has in `nfc_normalize(written)`.
create macro _folded(written) as lower(translate(
    nfc_normalize(written),
    '！＂＃＄％＆＇（）＊＋，－．／０１２３４５６７８９：；＜＝＞？＠ＡＢＣＤＥＦＧＨＩＪＫＬＭＮＯ'
        || 'ＰＱＲＳＴＵＶＷＸＹＺ［＼］＾＿｀ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ｛｜｝～'
        || 'ς' || chr(12288) || chr(160),
    '!"#$%&''()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\]^_`abcdefghijklmnopqrstuvwxyz{|}~σ  '
));
