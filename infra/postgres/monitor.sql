-- The role of KEDA and Grafana. `knowtree migrate` lets it read two views, and nothing else.
\getenv password MONITOR_PASSWORD
CREATE ROLE knowtree_monitor LOGIN PASSWORD :'password';
ALTER ROLE knowtree_monitor SET statement_timeout = '20s';
ALTER ROLE knowtree_monitor SET jit = off;
