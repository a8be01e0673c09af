// One install with a long history, one browser and a few people serve all of these, in this order.
import "./lists/api.ts";
import "./lists/list.ts";
import "./lists/composer.ts";
import "./lists/roles.ts";
import "./lists/people.ts";
