-- The places on the line of _context_steps at which a call's price changes, as a list of `place` and `price`.
-- What the call paid for a stretch is the sum, over its marks, of `price` times as much of the stretch as lies before `place`.
-- The last mark is where its context ends.
create macro _price_marks(line, context, cached, written, read_price, write_price, input_price) as [
    {'place': line * (cached / context), 'price': (read_price - write_price) * (context / line), 'is_end': false},
    {'place': line * ((cached + written) / context), 'price': (write_price - input_price) * (context / line), 'is_end': false},
    {'place': line::double, 'price': input_price * (context / line), 'is_end': true}
];
