-- A notice as JSON. `params` is a struct.
create macro _notice(code, params) as json_object('code', code, 'params', to_json(params));
