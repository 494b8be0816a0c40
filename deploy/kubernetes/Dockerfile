# From the root of a checkout, after `npm ci`: docker build -f deploy/kubernetes/Dockerfile -t flotsam .
FROM node:22-slim
COPY package.json /opt/flotsam/
COPY dist /opt/flotsam/dist
USER 1000
ENTRYPOINT ["node", "/opt/flotsam/dist/cli.js"]
